//go:build upstream

package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	batch "k8s.io/client-go/kubernetes/typed/batch/v1"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

const lifePlaybook = `play "Chart" {
  hosts = "all"
  task "Release" {
    helm {
      name              = release
      release_namespace = release
      chart_ref         = try(chart, null)
      state             = try(state, "present")
      prune             = true
      atomic            = defined(atomic)
      timeout           = defined(atomic) ? "5s" : "5m"
    }
  }
}
`

// TestChartsLiveBesideHelm takes each chart through its life with runner and the helm program in turns. After each step, the objects
// must be those that helm alone leaves on a second cluster. It does so with each program in RUNNER_HELMS, or else with helm.
func TestChartsLiveBesideHelm(t *testing.T) {
	charts := upstreamCharts(t)
	for i, program := range filepath.SplitList(cmp.Or(os.Getenv("RUNNER_HELMS"), "helm")) {
		t.Run(fmt.Sprint("helm", i+1), func(t *testing.T) {
			servers := labtest.NewProject(t)
			t.Log(servers.Must(program, "version", "--short"))
			ours, theirs := servers.Cluster(t, "ours"), servers.Cluster(t, "theirs")
			completeJobs(t, ours)
			completeJobs(t, theirs)
			for _, chart := range charts {
				t.Run(filepath.Base(chart), func(t *testing.T) {
					t.Parallel()
					l := &life{t: t, Project: labtest.NewProject(t), program: program, name: filepath.Base(chart), cluster: theirs}
					l.writeVersions(chart)
					l.learnFromHelm()
					l.cluster = ours
					l.beginWithRunner()
					l.beginWithHelm()
				})
			}
		})
	}
}

// completeJobs stands in for the nodes that would run the hooks.
func completeJobs(t *testing.T, cluster *lab.Cluster) {
	client, err := batch.NewForConfig(cluster.Config)
	require.NoError(t, err)
	const complete = `{"status": {"startTime": "2025-01-01T00:00:00Z", "completionTime": "2025-01-01T00:00:01Z", "succeeded": 1,
		"conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`
	completeAll := func(ctx context.Context) {
		jobs, _ := client.Jobs("").List(ctx, metav1.ListOptions{FieldSelector: "status.successful=0"})
		for _, job := range jobs.Items {
			_, _ = client.Jobs(job.Namespace).Patch(ctx, job.Name, types.MergePatchType, []byte(complete), metav1.PatchOptions{}, "status")
		}
	}
	ctx := t.Context()
	go func() {
		for ctx.Err() == nil {
			completeAll(ctx)
			time.Sleep(250 * time.Millisecond)
		}
	}()
}

// snapshot is a release's objects by name, without what differs between two clusters.
type snapshot = map[string]any

type life struct {
	*labtest.Project
	t             *testing.T
	program, name string
	cluster       *lab.Cluster
	// old, current and gone are what helm leaves after an install, an upgrade and an uninstall.
	old, current, gone snapshot
}

// writeVersions makes the next version of a chart, which relabels most of its objects, and has one more.
func (l *life) writeVersions(chart string) {
	require.NoError(l.t, os.CopyFS(l.Path("old"), os.DirFS(chart)))
	require.NoError(l.t, os.CopyFS(l.Path("new"), os.DirFS(chart)))
	l.Write("new/Chart.yaml", regexp.MustCompile(`(?m)^version:.*$`).ReplaceAllString(l.Read("new/Chart.yaml"), "version: 999.0.0"))
	l.Write("new/templates/added.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: added}}")
	l.Write("site.hcl", lifePlaybook)
}

func (l *life) helm(args ...string) string {
	return l.Must(l.program, append(args, "--namespace", l.name, "--kubeconfig", l.cluster.Kubeconfig)...)
}

// runnerArgs gives each chart a lease of its own, so that their runs do not wait for each other.
func (l *life) runnerArgs(variables string) []string {
	variables += " kube_record_namespace=" + l.name
	return []string{
		"-i", "localhost,", "-c", "local", "site.hcl", "--kubeconfig", l.cluster.Kubeconfig, "-e", "release=" + l.name + " " + variables,
	}
}

// converge runs runner, which must leave want, and then once more, which must change nothing.
func (l *life) converge(step string, want snapshot, variables string, more ...string) {
	l.Run(append(l.runnerArgs(variables), more...)...)
	l.expect(step, want)
	again := l.Run(l.runnerArgs(variables)...)
	require.Zero(l.t, again.Changed, "after %s: %v", step, again.Touched())
}

func (l *life) objects() (objects []map[string]any) {
	text := l.Must("kubectl", "get", "-f", "all.yaml", "--ignore-not-found", "-o", "json", "--kubeconfig", l.kubeconfigInNamespace())
	var list struct{ Items []map[string]any }
	if strings.TrimSpace(text) != "" {
		require.NoError(l.t, json.Unmarshal([]byte(text), &list))
	}
	return list.Items
}

// kubeconfigInNamespace is for kubectl, whose flag would refuse the objects that name another namespace.
func (l *life) kubeconfigInNamespace() string {
	text, err := os.ReadFile(l.cluster.Kubeconfig)
	require.NoError(l.t, err)
	l.Write("kubeconfig", strings.Replace(string(text), "- context:\n", "- context:\n    namespace: "+l.name+"\n", 1))
	return l.Path("kubeconfig")
}

// differsAnyway matches the names of what a server allocates or a chart draws.
var differsAnyway = regexp.MustCompile(`^(uid|resourceVersion|generation|creationTimestamp|status|clusterIPs?|nodePort|caBundle|` +
	`checksum/.*|runner\.io/shape.*|deprecated\.daemonset.*)$`)

func withoutChance(data any) {
	fields, _ := data.(map[string]any)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return differsAnyway.MatchString(key) })
	// This default means the same as none, and goes when the fields of Helm 3 become those of an apply.
	if reflect.DeepEqual(fields["rollingUpdate"], map[string]any{"partition": 0.0}) {
		delete(fields, "rollingUpdate")
	}
	items, _ := data.([]any)
	for _, inner := range slices.AppendSeq(slices.Clone(items), maps.Values(fields)) {
		withoutChance(inner)
	}
}

// take returns the objects, and apart from them the content of the Secrets.
func (l *life) take() (objects, secrets snapshot) {
	objects, secrets = snapshot{}, snapshot{}
	for _, o := range l.objects() {
		name := fmt.Sprint(o["kind"], " ", labtest.Dig(o, "metadata", "name"))
		if data, _ := o["data"].(map[string]any); o["kind"] == "Secret" {
			secrets[name] = data
			o["data"] = slices.Sorted(maps.Keys(data))
		}
		withoutChance(o)
		objects[name] = o
	}
	return objects, secrets
}

func (l *life) expect(step string, want snapshot) (secrets snapshot) {
	found, secrets := l.take()
	require.Equal(l.t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(found)), step)
	for name := range want {
		require.Equal(l.t, want[name], found[name], "%s: %s", step, name)
	}
	return secrets
}

func (l *life) learnFromHelm() {
	l.helm("install", l.name, "old", "--create-namespace")
	l.Write("all.yaml", l.helm("get", "manifest", l.name)+"\n---\n"+l.Read("new/templates/added.yaml"))
	l.old, _ = l.take()
	l.helm("upgrade", l.name, "new")
	l.current, _ = l.take()
	l.helm("uninstall", l.name)
	l.gone, _ = l.take()
	require.Len(l.t, l.current, len(l.old)+1)
	l.t.Logf("%d objects", len(l.old))
}

func (l *life) beginWithRunner() {
	l.Must("kubectl", "create", "namespace", l.name, "--kubeconfig", l.cluster.Kubeconfig)
	l.converge("runner installs", l.old, "chart=./old")
	_, passwords := l.take()
	l.converge("runner upgrades", l.current, "chart=./new")
	l.helm("rollback", l.name, "1")
	l.expect("helm rolls back", l.old)
	require.Zero(l.t, l.Run(l.runnerArgs("chart=./old")...).Changed, "after helm's rollback")

	// Nothing becomes ready here, so the upgrade fails, and so does the wait of its rollback.
	failed := l.Try(l.runnerArgs("chart=./new atomic=true")...)
	require.Contains(l.t, failed.Output, "Undoing it failed too: timed out")
	require.Equal(l.t, passwords, l.expect("runner rolls back", l.old))
	l.converge("runner goes on after a failure", l.old, "chart=./old")

	l.helm("upgrade", l.name, "new")
	_, passwords = l.take()
	l.expect("helm upgrades", l.current)
	l.converge("runner goes back", l.old, "chart=./old")
	require.Equal(l.t, passwords, l.expect("runner keeps helm's passwords", l.old))
	l.Run(l.runnerArgs("state=absent")...)
	l.expectGone("runner uninstalls")
}

func (l *life) beginWithHelm() {
	l.helm("install", l.name, "old")
	_, passwords := l.take()
	l.converge("runner takes over", l.current, "chart=./new", "-e", `{"kube_take_over": ["`+l.name+`"]}`)
	require.Equal(l.t, passwords, l.expect("runner keeps helm's passwords", l.current))
	l.helm("rollback", l.name, "1")
	l.expect("helm rolls a take-over back", l.old)
	l.converge("runner upgrades again", l.current, "chart=./new")
	l.helm("uninstall", l.name)
	l.expectGone("helm uninstalls")
}

// expectGone allows for the CRDs that runner spares.
func (l *life) expectGone(step string) {
	found, _ := l.take()
	others := func(objects snapshot) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(objects)), func(name string) bool { return strings.HasPrefix(name, "CustomResourceDef") })
	}
	require.ElementsMatch(l.t, others(l.gone), others(found), step)
	require.Empty(l.t, l.Must("kubectl", "get", "secret", "-l", "owner=helm", "-o", "name", "--kubeconfig", l.kubeconfigInNamespace()), step)
}
