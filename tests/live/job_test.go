//go:build live

package live

import (
	"fmt"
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
    - wait_for: {path: /srv/gate, timeout: 1800}
    - shell: echo done >>/srv/job/{{ inventory_hostname }}
    - {fail: {msg: ansible.cfg was not read}, tags: skipped}
`

// TestJob runs three shards as pods, against twelve names of the neighbor, and evicts one of them half-way.
func TestJob(t *testing.T) {
	c := startCluster(t)
	store := lab.ImageStore(c.path("store"))
	require.NoError(t, store.BuildRunner(jobImage))
	_, err := store.Buildah("push", jobImage, "docker-archive:"+c.path("runner.tar")+":"+jobImage)
	require.NoError(t, err)
	c.importArchive(c.node, c.path("runner.tar"))

	c.on(c.neighbor, "mkdir /srv/job")
	c.write("known_hosts", c.neighbor.Address+" "+c.on(c.neighbor, "cat /etc/ssh/ssh_host_ed25519_key.pub")+"\n")
	c.write("fleet/hosts", "web[01:12] ansible_user=root ansible_timeout=300 ansible_host="+c.neighbor.Address+"\n")
	c.write("site.yml", jobPlaybook)
	c.write("greeting.yml", "greeting: hello\n")
	c.write("ansible.cfg", "[tags]\nskip = skipped\n")
	manifest := c.shell(runnerProgram + " job -i fleet --shards 3 --output json --image " + jobImage + " site.yml")
	for _, comment := range strings.Split(manifest, "\n")[:2] {
		c.shell(strings.NewReplacer("# ", "", "KEY", lab.GuestFile("key"), "KNOWN_HOSTS", "known_hosts").Replace(comment))
	}
	c.create(manifest)

	c.eventually("^12$", func() (string, error) { return c.neighbor.Run("ls /srv/job | wc -l", nil) })
	firstShard := []string{"get", "pods", "-l", "batch.kubernetes.io/job-completion-index=0", "-o", "jsonpath={.items[*].metadata.name}"}
	evicted := c.kubectl(firstShard...)
	c.write("eviction.json", fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, evicted))
	c.kubectl("create", "--raw", "/api/v1/namespaces/default/pods/"+evicted+"/eviction", "-f", "eviction.json")
	c.kubectl("wait", "--for=delete", "pod/"+evicted, "--timeout="+patience.String())
	c.on(c.neighbor, "touch /srv/gate")
	c.await("^0-2$", "get", "job/runner", "-o", "jsonpath={.status.completedIndexes}{.status.failedIndexes}")
	require.NotEqual(t, evicted, c.kubectl(firstShard...))

	recap := c.shell("kubectl logs -l job-name=runner --tail=-1 | " + runnerProgram + " merge --output json | tail -n 1")
	require.Equal(t, 12, strings.Count(recap, `{"ok":3,`), recap)
	for n := 1; n <= 12; n++ {
		require.Equal(t, fmt.Sprintf("hello web%02d\ndone", n), c.on(c.neighbor, fmt.Sprintf("cat /srv/job/web%02d", n)))
	}
}

// shell runs a command line as a user would type it, with kubectl set up.
func (p *project) shell(line string) string {
	p.t.Helper()
	cmd := p.command("sh", "-c", line)
	cmd.Env, cmd.Stderr = append(cmd.Env, "KUBECONFIG="+p.kubeconfig), p.t.Output()
	out, err := cmd.Output()
	require.NoError(p.t, err, "%s\n%s", line, out)
	return string(out)
}
