//go:build live

package live

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

const jobImage = "localhost/runner:live"

// jobPlaybook holds each host in its second task until the test opens the gate. It needs ansible.cfg and a file beside it.
const jobPlaybook = `- hosts: all
  gather_facts: false
  vars_files: [greeting.yml]
  tasks:
    - copy: {content: "{{ greeting }} {{ inventory_hostname }}\n", dest: "/srv/job/{{ inventory_hostname }}"}
    - wait_for: {path: /srv/gate, timeout: 600}
    - shell: echo done >>/srv/job/{{ inventory_hostname }}
    - {fail: {msg: ansible.cfg was not read}, tags: skipped}
`

// testJob runs three shards as pods, against twelve names of the neighbor, and evicts one of them half-way.
func testJob(t *testing.T, c *cluster) {
	c.bootNeighbor()
	store := lab.ImageStore(c.Path("store"))
	require.NoError(t, store.BuildRunner(jobImage))
	_, err := store.Buildah("push", jobImage, "docker-archive:"+c.Path("runner.tar")+":"+jobImage)
	require.NoError(t, err)
	for _, node := range c.nodes {
		require.NoError(t, node.Import(c.Path("runner.tar")))
	}

	c.On(c.neighbor, "mkdir /srv/job")
	c.Write("known_hosts", c.neighbor.Address+" "+c.On(c.neighbor, "cat /etc/ssh/ssh_host_ed25519_key.pub")+"\n")
	c.Write("fleet/hosts", "web[01:12] ansible_user=root ansible_host="+c.neighbor.Address+"\n")
	c.Write("site.yml", jobPlaybook)
	c.Write("greeting.yml", "greeting: hello\n")
	c.Write("ansible.cfg", "[tags]\nskip = skipped\n")
	manifest := c.shell("runner job -i fleet --shards 3 --output json --image " + jobImage + " site.yml")
	for _, comment := range strings.Split(manifest, "\n")[:2] {
		c.shell(strings.NewReplacer("# ", "", "KEY", lab.NodeFile("key"), "KNOWN_HOSTS", "known_hosts").Replace(comment))
	}
	c.Create(manifest)

	c.AwaitOn(c.neighbor, "^12$", "ls /srv/job | wc -l")
	firstShard := []string{"get", "pods", "-l", "batch.kubernetes.io/job-completion-index=0", "-o", "jsonpath={.items[*].metadata.name}"}
	evicted := c.Kubectl(firstShard...)
	c.Write("eviction.json", fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, evicted))
	c.Kubectl("create", "--raw", "/api/v1/namespaces/default/pods/"+evicted+"/eviction", "-f", "eviction.json")
	c.Kubectl("wait", "--for=delete", "pod/"+evicted, "--timeout=5m")
	c.On(c.neighbor, "touch /srv/gate")
	c.Await("^0-2$", "get", "job/runner", "-o", "jsonpath={.status.completedIndexes}{.status.failedIndexes}")
	require.NotEqual(t, evicted, c.Kubectl(firstShard...))

	recap := c.shell("kubectl logs -l job-name=runner --tail=-1 | runner merge --output json | tail -n 1")
	require.Equal(t, 12, strings.Count(recap, `{"ok":3,`), recap)
	for n := 1; n <= 12; n++ {
		require.Equal(t, fmt.Sprintf("hello web%02d\ndone", n), c.On(c.neighbor, fmt.Sprintf("cat /srv/job/web%02d", n)))
	}
}

// shell runs a command line as a user would type it, with kubectl set up.
func (c *cluster) shell(line string) string {
	c.T.Helper()
	cmd := c.Command("sh", "-c", line)
	path := lab.KubernetesDir(lab.CurrentKubernetes) + ":" + os.Getenv("PATH")
	cmd.Env = append(cmd.Env, "KUBECONFIG="+c.Path("admin.conf"), "PATH="+path)
	cmd.Stderr = c.T.Output()
	out, err := cmd.Output()
	require.NoError(c.T, err, "%s\n%s", line, out)
	return string(out)
}
