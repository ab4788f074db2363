package tests

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func TestJobCoversEachHostOnce(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = append(p.env, "KUBECONFIG="+p.cluster(t, "cluster").Kubeconfig)
	p.write("inventory/hosts", "node[01:20] ansible_connection=local\n")
	p.write("inventory/group_vars/all.yml", "greeting: hello\n")
	task := []contractCase{{name: "greet", module: `debug { msg = greeting }`}}
	p.write("site.hcl", playOf(task, ""))
	manifest := p.must("runner", "job", "-i", "inventory", "--shards", "3", "--image", "runner:1", "--output", "json", "site.hcl")
	p.write("job.yaml", manifest)
	p.must("kubectl", "create", "--validate=strict", "-f", "job.yaml")
	p.must("sh", "-c", strings.TrimPrefix(strings.Split(manifest, "\n")[0], "# "))

	// The Secret is laid out as the kubelet would, and the pod's command is run for each index.
	pod := dig(documents(t, manifest)[0], "spec", "template", "spec")
	secret := documents(t, p.must("kubectl", "get", "secret/runner-files", "-o", "yaml"))[0]
	for _, item := range dig(dig(pod, "volumes").([]any)[0], "secret", "items").([]any) {
		data, err := base64.StdEncoding.DecodeString(dig(secret, "data", dig(item, "key").(string)).(string))
		require.NoError(t, err)
		p.write("pod/"+dig(item, "path").(string), string(data))
	}
	var covered []string
	for index := range 3 {
		var args []string
		for _, arg := range dig(dig(pod, "containers").([]any)[0], "args").([]any) {
			args = append(args, strings.NewReplacer("$(JOB_COMPLETION_INDEX)", strconv.Itoa(index), "/work/", "pod/").Replace(arg.(string)))
		}
		p.write(fmt.Sprint("shard", index, ".json"), p.must("runner", args...))
		share := p.run(args...).statuses()
		require.NotEmpty(t, share)
		covered = append(covered, share...)
	}
	require.ElementsMatch(t, p.run("-i", "inventory", "site.hcl").statuses(), covered)
	require.ElementsMatch(t, covered, p.run("merge", "shard2.json", "shard0.json", "shard1.json", "--report", "all.xml").statuses())
	require.Equal(t, 20, strings.Count(p.must("cat", "all.xml"), "<testcase"))
	lacking := p.try("merge", "shard2.json", "shard0.json")
	require.Equal(t, 2, lacking.code)
	require.Contains(t, lacking.output, "shard 1/3")

	requireOnlyEvictedShardsRunAgain(t, p)

	for book, reason := range map[string]string{
		playOf(task, "serial = 2\n"): "serial",
		playOf([]contractCase{{name: "a", module: "ping {}\nrun_once = true"}}, ""):                                                            "run_once",
		playOf([]contractCase{{name: "a", module: "ping {}\nregister = \"r\""}, {name: "b", module: "debug { msg = hostvars.node01.r }"}}, ""): "another host's result",
	} {
		p.write("site.hcl", book)
		refused := p.try("-i", "inventory", "site.hcl", "--shard", "1/2")
		require.Equal(t, 1, refused.code)
		require.Contains(t, refused.output, reason)
	}
}

// The real Job controller judges the Job. With no kubelet, the test says how each pod has ended.
func requireOnlyEvictedShardsRunAgain(t *testing.T, p *project) {
	program, err := lab.Tool("kube-controller-manager")
	require.NoError(t, err)
	controller := p.command(program, "--kubeconfig", p.path("cluster/kubeconfig"), "--controllers=job-controller", "--secure-port=0",
		"--leader-elect=false")
	require.NoError(t, controller.Start())
	defer func() { _, _ = controller.Process.Kill(), controller.Wait() }()
	await := func(unlike string, get ...string) (found string) {
		require.Eventually(t, func() bool {
			found = p.must("kubectl", append([]string{"get"}, get...)...)
			return found != "" && found != unlike
		}, 3*time.Minute, 200*time.Millisecond)
		return found
	}
	podOf := func(index, unlike string) string {
		return await(unlike, "pods", "-l", "batch.kubernetes.io/job-completion-index="+index, "--field-selector=status.phase=Pending",
			"-o", "jsonpath={.items[*].metadata.name}")
	}
	end := func(pod, conditions string) {
		p.must("kubectl", "patch", "pod", pod, "--subresource=status", "-p", `{"status": {"phase": "Failed", "conditions": [`+conditions+`]}}`)
	}
	evicted := podOf("0", "")
	end(podOf("1", ""), "")
	end(evicted, `{"type": "DisruptionTarget", "status": "True"}`)
	require.NotEqual(t, evicted, podOf("0", evicted))
	require.Equal(t, "1", await("", "job/runner", "-o", "jsonpath={.status.failedIndexes}"))
}
