package cli

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const profiledPlaybook = `play "Site" {
  hosts = "all"
  task "Log in" {
    ping {}
  }
  task "Work" {
    command { argv = ["sleep", "0.3"] }
  }
  task "Rest" {
    pause { seconds = 1 }
  }
  task "Watch" {
    kube_wait {
      kind      = "Namespace"
      name      = "default"
      condition = "Never"
      timeout   = "1s"
    }
    ignore_errors = true
  }
}
`

type shares struct {
	Task    string
	Seconds float64
	Host    float64 `json:"host_seconds"`
	Cluster float64 `json:"cluster_seconds"`
	Network float64 `json:"network_seconds"`
	Login   float64 `json:"login_seconds"`
	Pause   float64 `json:"pause_seconds"`
	Runner  float64 `json:"runner_seconds"`
}

// No figure has an upper bound here, and each lower one is well below what the task is made to wait.
func TestAProfileSaysWhatEachTaskWaitedFor(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Fleet(t, 1, nil)
	p.Write("site.hcl", profiledPlaybook)
	args := []string{"-i", "hosts", "site.hcl", "--profile", "--kubeconfig", p.Cluster(t, "cluster").Kubeconfig}
	lines := strings.Split(strings.TrimSpace(p.Must("runner", append(args, "--output", "json")...)), "\n")
	require.Contains(t, lines[len(lines)-1], `"event":"recap"`)
	var profile struct {
		Slowest    []shares
		Tasks, Run shares
		CPU        float64 `json:"cpu_seconds"`
	}
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-2]), &profile))
	byTask := map[string]shares{}
	for _, s := range append(profile.Slowest, profile.Tasks, profile.Run) {
		byTask[s.Task] = s
		assert.InDelta(t, s.Seconds, s.Host+s.Cluster+s.Network+s.Login+s.Pause+s.Runner, 0.007, "each is rounded down")
	}
	assert.Positive(t, byTask["Log in"].Login)
	assert.Positive(t, byTask["Work"].Host)
	assert.GreaterOrEqual(t, byTask["Work"].Host+byTask["Work"].Network+byTask["Work"].Login, 0.29)
	assert.GreaterOrEqual(t, byTask["Rest"].Pause, 0.9)
	assert.Positive(t, byTask["Watch"].Cluster)
	assert.Zero(t, byTask["Work"].Cluster+byTask["Work"].Pause+byTask["Watch"].Host)
	assert.Positive(t, profile.CPU)

	assert.Regexp(t, `(?s)RECAP.*PROFILE.* Work \[node1\].*The run, by the clock`, p.Must("runner", args...))
}

func TestAProfileCountsAPythonModuleAsTheHostsWork(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Write("library/slow.py", "from ansible.module_utils.basic import AnsibleModule\nimport time\n"+
		"module = AnsibleModule({})\ntime.sleep(0.5)\nmodule.exit_json()\n")
	p.Write("site.yml", "- hosts: localhost\n  gather_facts: false\n  tasks: [{slow: {}}]\n")
	out := p.Must("runner", "-i", "localhost,", "-c", "local", "site.yml", "--profile", "--output", "json")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	var profile struct{ Tasks shares }
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-2]), &profile))
	assert.GreaterOrEqual(t, profile.Tasks.Host, 0.49)
}
