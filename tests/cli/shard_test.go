package cli

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestJobCoversEachHostOnce(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	p.Write("inventory/hosts", "node[01:20] ansible_connection=local\n")
	p.Write("inventory/group_vars/all.yml", "greeting: hello\n")
	task := []labtest.ContractCase{{Name: "greet", Module: `debug { msg = greeting }`}}
	p.Write("site.hcl", labtest.PlayOf(task, ""))
	manifest := p.Must("runner", "job", "-i", "inventory", "--shards", "3", "--image", "runner:1", "--output", "json", "site.hcl")
	p.Write("job.yaml", manifest)
	p.Must("kubectl", "create", "--validate=strict", "-f", "job.yaml")
	p.Must("sh", "-c", strings.TrimPrefix(strings.Split(manifest, "\n")[0], "# "))

	// The Secret is laid out as the kubelet would, and the pod's command is run for each index.
	pod := labtest.Dig(labtest.Documents(t, manifest)[0], "spec", "template", "spec")
	secret := labtest.Documents(t, p.Must("kubectl", "get", "secret/runner-files", "-o", "yaml"))[0]
	for _, item := range labtest.Dig(labtest.Dig(pod, "volumes").([]any)[0], "secret", "items").([]any) {
		data, err := base64.StdEncoding.DecodeString(labtest.Dig(secret, "data", labtest.Dig(item, "key").(string)).(string))
		require.NoError(t, err)
		p.Write("pod/"+labtest.Dig(item, "path").(string), string(data))
	}
	var covered []string
	for index := range 3 {
		var args []string
		for _, arg := range labtest.Dig(labtest.Dig(pod, "containers").([]any)[0], "args").([]any) {
			args = append(args, strings.NewReplacer("$(JOB_COMPLETION_INDEX)", strconv.Itoa(index), "/work/", "pod/").Replace(arg.(string)))
		}
		p.Write(fmt.Sprint("shard", index, ".json"), p.Must("runner", args...))
		share := p.Run(args...).Statuses()
		require.NotEmpty(t, share)
		covered = append(covered, share...)
	}
	require.ElementsMatch(t, p.Run("-i", "inventory", "site.hcl").Statuses(), covered)
	require.ElementsMatch(t, covered, p.Run("merge", "shard2.json", "shard0.json", "shard1.json", "--report", "all.xml").Statuses())
	require.Equal(t, 20, strings.Count(p.Must("cat", "all.xml"), "<testcase"))
	lacking := p.Try("merge", "shard2.json", "shard0.json")
	require.Equal(t, 2, lacking.Code)
	require.Contains(t, lacking.Output, "shard 1/3")

	requireOnlyEvictedShardsRunAgain(t, p)

	for book, reason := range map[string]string{
		labtest.PlayOf(task, "serial = 2\n"): "serial",
		labtest.PlayOf([]labtest.ContractCase{{Name: "a", Module: "ping {}\nrun_once = true"}}, ""):                                                            "run_once",
		labtest.PlayOf([]labtest.ContractCase{{Name: "a", Module: "ping {}\nregister = \"r\""}, {Name: "b", Module: "debug { msg = hostvars.node01.r }"}}, ""): "another host's result",
	} {
		p.Write("site.hcl", book)
		refused := p.Try("-i", "inventory", "site.hcl", "--shard", "1/2")
		require.Equal(t, 1, refused.Code)
		require.Contains(t, refused.Output, reason)
	}
}

// The real Job controller judges the Job. With no kubelet, the test says how each pod has ended.
func requireOnlyEvictedShardsRunAgain(t *testing.T, p *labtest.Project) {
	program, err := lab.Tool("kube-controller-manager")
	require.NoError(t, err)
	controller := p.Command(program, "--kubeconfig", p.Path("cluster/kubeconfig"), "--controllers=job-controller", "--secure-port=0",
		"--leader-elect=false")
	require.NoError(t, controller.Start())
	defer func() { _, _ = controller.Process.Kill(), controller.Wait() }()
	await := func(unlike string, get ...string) (found string) {
		require.Eventually(t, func() bool {
			found = p.Must("kubectl", append([]string{"get"}, get...)...)
			return found != "" && found != unlike
		}, 3*time.Minute, 200*time.Millisecond)
		return found
	}
	podOf := func(index, unlike string) string {
		return await(unlike, "pods", "-l", "batch.kubernetes.io/job-completion-index="+index, "--field-selector=status.phase=Pending",
			"-o", "jsonpath={.items[*].metadata.name}")
	}
	end := func(pod, conditions string) {
		p.Must("kubectl", "patch", "pod", pod, "--subresource=status", "-p", `{"status": {"phase": "Failed", "conditions": [`+conditions+`]}}`)
	}
	evicted := podOf("0", "")
	end(podOf("1", ""), "")
	end(evicted, `{"type": "DisruptionTarget", "status": "True"}`)
	require.NotEqual(t, evicted, podOf("0", evicted))
	require.Equal(t, "1", await("", "job/runner", "-o", "jsonpath={.status.failedIndexes}"))
}
