package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"pgregory.net/rapid"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestPropertyOfClusters(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	cluster := p.Cluster(t, "cluster")
	p.Env = append(p.Env, "KUBECONFIG="+cluster.Kubeconfig)
	p.Write("hosts", "h[1:3]\n[all:vars]\nansible_connection=local\n"+
		"runner_state_dir={{ inventory_dir }}/state/{{ case }}/{{ inventory_hostname }}\n")
	configMaps := dynamic.NewForConfigOrDie(cluster.Config).Resource(schema.GroupVersionResource{Version: "v1", Resource: "configmaps"})
	cases := 0
	// Each case has objects of its own.
	each := func(property func(t *rapid.T, p *labtest.Project, name string)) func(*testing.T) {
		return rapid.MakeCheck(func(t *rapid.T) {
			cases++
			property(t, &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}, fmt.Sprint("case", cases))
		})
	}
	t.Run("pruning deletes nothing that a whole run applies", each(func(rt *rapid.T, p *labtest.Project, name string) {
		checkPruning(rt, p, name, func() map[string]string {
			list, err := configMaps.Namespace("default").List(t.Context(), metav1.ListOptions{LabelSelector: "case=" + name})
			require.NoError(rt, err)
			uids := map[string]string{}
			for _, o := range list.Items {
				uids[strings.TrimPrefix(o.GetName(), name+"-")] = string(o.GetUID())
			}
			return uids
		})
	}))
	t.Run("a check agrees with the run", each(checkPredictions))
	t.Run("a check refuses a bad change to an object of a new kind", func(t *testing.T) {
		p := &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}
		step := func(i int, step, n string) labtest.ContractCase {
			return clusterStep(i, step, "new-kind", "default", n)
		}
		p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{step(0, "crd", "1"), step(1, "widget", "1"), step(2, "widget", "2")}, ""))
		check := p.Run("-i", "hosts", "-l", "h1", "site.hcl", "-e", "case=new-kind", "--check")
		require.Equal(t, "changed", check.Tasks[1].Status)
		require.Equal(t, "ignored", check.Tasks[2].Status)
		require.Contains(t, check.Tasks[2].Msg, "size must be at most 1")
	})
}

// drawRole returns a role whose objects all stay, but for the one named "old", which needs the variable old.
func drawRole(t *rapid.T, name string) string {
	apply := func(object string) string {
		return fmt.Sprintf(`kube { manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s-%s, labels: {case: %[1]s}}}" }`,
			name, object)
	}
	steps := []string{"task \"old\" {\n when = defined(old)\n " + apply("old") + "\n}\n"}
	for i := range rapid.IntRange(1, 4).Draw(t, "steps") {
		object := fmt.Sprint(i) + rapid.SampledFrom([]string{"", "-${inventory_hostname}"}).Draw(t, "object")
		attributes := rapid.SampledFrom([]string{
			"", `when = inventory_hostname == "h1"`, `when = inventory_hostname == "h3"`, `tags = ["some"]`,
		}).Draw(t, "attributes")
		if rapid.Bool().Draw(t, "handler") {
			attributes += fmt.Sprintf("\n notify = [\"%d\"]", i)
			steps = append(steps, fmt.Sprintf("handler \"%d\" {\n %s\n}\n", i, apply("handler-"+object)))
		}
		steps = append(steps, fmt.Sprintf("task \"%d\" {\n %s\n %s\n}\n", i, attributes, apply(object)))
	}
	steps = append(steps, "task \"fail\" {\n when = try(failing, \"\") == inventory_hostname\n fail {}\n}\n")
	return strings.Join(rapid.Permutation(steps).Draw(t, "order"), "")
}

func checkPruning(t *rapid.T, p *labtest.Project, name string, objects func() map[string]string) {
	p.Write("roles/"+name+"/main.hcl", drawRole(t, name))
	play := rapid.SampledFrom([]string{"", "serial = 1", "serial = 2", `strategy = "free"`, "any_errors_fatal = true"}).Draw(t, "play")
	p.Write("site.hcl", fmt.Sprintf("play \"p\" {\n hosts = \"all\"\n %s\n"+
		"task \"early\" {\n when = try(early, \"\") == inventory_hostname\n fail {}\n}\n role %q {}\n}\n", play, name))
	args := func(more string) []string {
		return append([]string{"-i", "hosts", "site.hcl", "-e", "case=" + name}, strings.Fields(more)...)
	}
	p.Run(args("-e old=1")...)
	wanted := objects()
	require.Contains(t, wanted, "old")
	delete(wanted, "old")

	narrowings := rapid.SampledFrom([]string{
		"", "-l h2", "-l h1,h2", "-l h3", "--shard 1/2", "--shard 2/2", "-t some", "--skip-tags some",
		"-e failing=h1", "-e failing=h3", "-e early=h1", "-e early=h3",
	})
	var together sync.WaitGroup
	for _, narrowing := range rapid.SliceOfN(narrowings, 1, 3).Draw(t, "runs") {
		together.Go(func() { _ = p.Command("runner", args("--prune "+narrowing)...).Run() })
	}
	together.Wait()
	left := objects()
	delete(left, "old")
	require.Equal(t, wanted, left)

	p.Run(args("--prune")...)
	require.Equal(t, wanted, objects())
}

// clusterSteps use the case's name for NAME, one of two numbers for N, and "default" or the case's own namespace for WHERE.
var clusterSteps = map[string]string{
	"namespace":        `kube { manifest = "{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}" }`,
	"delete namespace": `kube { state = "absent" ; kind = "Namespace" ; name = "NAME" }`,
	"data":             `kube { manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: WHERE}, data: {a: 'N'}}" }`,
	"label":            `kube { manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: WHERE, labels: {a: 'N'}}}" }`,
	"typo":             `kube { manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME, namespace: WHERE}, date: {}}" }`,
	"delete":           `kube { state = "absent" ; kind = "ConfigMap" ; name = "NAME" ; namespace = "WHERE" }`,
	"read": `kube_info { kind = "ConfigMap" ; name = "NAME" ; namespace = "WHERE" }` +
		"\nregister = \"found\"\nchanged_when = length(found.resources) > 0",
	"deployment": `kube { manifest = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME, namespace: WHERE}, spec: {` +
		`strategy: ${N == 1 ? "{}" : "{type: Recreate}"}, selector: {matchLabels: {a: b}}, ` +
		`template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: c, ports: [{name: p, containerPort: 8N}]}]}}}}" }`,
	"scale": `kube { manifest = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME, namespace: WHERE}, spec: {replicas: N}}" }`,
	"crd": `kube { manifest = "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, ` +
		`metadata: {name: widgets.NAME.example}, ` +
		`spec: {group: NAME.example, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, ` +
		`storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 1}}}}}]}}" }`,
	"widget": `kube { manifest = "{apiVersion: NAME.example/v1, kind: Widget, metadata: {name: w, namespace: WHERE}, size: N}" }`,
	"node":   `kube { manifest = "{apiVersion: v1, kind: Node, metadata: {name: NAME}}" }`,
	"cordon": `kube_node { name = "NAME" ; cordon = N == 1 }`,
}

func clusterStep(i int, step, name, where, n string) labtest.ContractCase {
	module := strings.NewReplacer("NAME", name, "WHERE", where, "Namespace", "Namespace", "Node", "Node", "N", n).Replace(clusterSteps[step])
	return labtest.ContractCase{Name: fmt.Sprint(i, " ", step), Module: module + "\nignore_errors = true"}
}

func checkPredictions(t *rapid.T, p *labtest.Project, name string) {
	// A few steps, drawn again and again, meet each other more often than all of them would.
	related := rapid.SampledFrom([][]string{
		{"namespace", "data", "label", "typo", "delete", "read"}, {"namespace", "delete namespace", "data", "delete", "read"},
		{"namespace", "deployment", "scale"}, {"namespace", "crd", "widget"}, {"node", "cordon"}, slices.Sorted(maps.Keys(clusterSteps)),
	}).Draw(t, "steps")
	where := rapid.SampledFrom([]string{"default", name}).Draw(t, "where")
	play := func(least, most int) []string {
		var cases []labtest.ContractCase
		for i, step := range rapid.SliceOfN(rapid.SampledFrom(related), least, most).Draw(t, "play") {
			cases = append(cases, clusterStep(i, step, name, where, rapid.SampledFrom([]string{"1", "2"}).Draw(t, "n")))
		}
		p.Write("site.hcl", labtest.PlayOf(cases, ""))
		return []string{"-i", "hosts", "-l", "h1", "site.hcl", "-e", "case=" + name}
	}
	p.Run(play(1, 3)...)
	args := play(4, 9)
	check, run := p.Run(append(args, "--check")...), p.Run(args...)
	require.Len(t, check.Tasks, len(run.Tasks))
	for i, predicted := range check.Tasks {
		if actual := run.Tasks[i]; !strings.Contains(predicted.Msg, "cannot predict") {
			require.Equal(t, actual.Status, predicted.Status, "%s\n%s\ncheck: %s\nrun: %s",
				p.Read("site.hcl"), actual.Task, predicted.Msg, actual.Msg)
			if actual.Status != "ignored" {
				require.Equal(t, actual.Result.Objects, predicted.Result.Objects, actual.Task)
			}
		}
	}
}
