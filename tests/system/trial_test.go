//go:build system

package system

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// task is how one task ended. Its status is ok, changed, skipped or failed.
type task struct {
	Name, Status string
	Result       map[string]any
}

// outcome is the tasks of each run of a playbook, and the host's state after the last.
type outcome struct {
	Runs  [][]task
	State []string
}

// trial is a playbook of testdata, and what is done before it. Each tool runs it on a fresh host, with a local connection.
type trial struct {
	playbook, prepare string
	runs              int
	binds             []string
}

const playFlags = " -i localhost, -c local -e ansible_python_interpreter=/usr/bin/python3 /mnt/play/"

// boot shows both tools to the host. runner needs Ansible too, for the modules that are not its own.
func (tr trial) boot(t *testing.T) *lab.Box {
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	network, err := lab.StartNetwork()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, network.Stop()) })
	binds := append([]string{testdata + ":/mnt/play", labtest.Runner() + ":/mnt/runner", ansibleHome(t)}, tr.binds...)
	booted, err := network.Boot(1, binds...)
	require.NoError(t, err)
	run(t, booted[0], tr.prepare)
	return booted[0]
}

// ansibleHome is the folder that holds Ansible and its own Python, as tests/tools.sh installs them.
func ansibleHome(t *testing.T) string {
	program, err := lab.AnsiblePlaybook()
	require.NoError(t, err)
	return filepath.Dir(filepath.Dir(program))
}

// withAnsible keeps Ansible's outcome beside the root, since it is slow, and asks again only when the trial differs.
func (tr trial) withAnsible(t *testing.T) (o outcome) {
	playbook, err := os.ReadFile("testdata/" + tr.playbook)
	require.NoError(t, err)
	question := fmt.Append(playbook, tr, lab.StateScript, lab.AnsibleVersion)
	kept := lab.SystemFile(fmt.Sprintf("%s-%.4x.json", tr.playbook, sha256.Sum256(question)))
	if text, err := os.ReadFile(kept); err == nil {
		require.NoError(t, json.Unmarshal(text, &o))
		return o
	}
	box := tr.boot(t)
	for range tr.runs {
		o.Runs = append(o.Runs, runAnsible(t, box, tr.playbook))
	}
	o.State = stateOf(t, box)
	text, err := json.MarshalIndent(o, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(kept, text, 0o644))
	return o
}

func runAnsible(t *testing.T, box *lab.Box, playbook string) (tasks []task) {
	var report struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts struct{ Localhost map[string]any }
			}
		}
	}
	program := ansibleHome(t) + "/bin/ansible-playbook"
	out := run(t, box, "ANSIBLE_STDOUT_CALLBACK=ansible.posix.json ANSIBLE_PIPELINING=1 "+program+playFlags+playbook)
	require.NoError(t, json.Unmarshal([]byte(out), &report), out)
	for _, one := range report.Plays[0].Tasks {
		name := one.Task.Name
		if _, afterRole, inRole := strings.Cut(name, " : "); inRole {
			name = afterRole
		}
		tasks = append(tasks, task{name, statusOf(one.Hosts.Localhost), one.Hosts.Localhost})
	}
	return tasks
}

func statusOf(result map[string]any) string {
	for _, flag := range []string{"failed", "skipped", "changed"} {
		if result[flag] == true {
			return flag
		}
	}
	return "ok"
}

// withRunner starts with a check, which must leave the host as it is.
func (tr trial) withRunner(t *testing.T) (o outcome) {
	box := tr.boot(t)
	before := stateOf(t, box)
	// The check may fail at a task that needs an earlier one's work.
	checked, _ := box.Run(runnerCommand(t, "--check --diff --output json", tr.playbook))
	require.NotEmpty(t, tasksIn(t, checked), "the check ran no task")
	sameState(t, before, stateOf(t, box))
	for range tr.runs {
		o.Runs = append(o.Runs, runRunner(t, box, tr.playbook))
	}
	o.State = stateOf(t, box)
	return o
}

func runnerCommand(t *testing.T, flags, playbook string) string {
	return "PATH=$PATH:" + ansibleHome(t) + "/bin /mnt/runner " + flags + playFlags + playbook
}

func runRunner(t *testing.T, box *lab.Box, playbook string) []task {
	out, err := box.Run(runnerCommand(t, "--output json", playbook))
	assert.NoError(t, err, out[max(0, len(out)-3000):])
	return tasksIn(t, out)
}

func tasksIn(t *testing.T, events string) (tasks []task) {
	for line := range strings.Lines(events) {
		var event struct {
			Event, Task, Status, Msg string
			Result                   map[string]any
		}
		require.NoError(t, json.Unmarshal([]byte(line), &event))
		if event.Event != "task" {
			continue
		}
		if event.Status == "ignored" {
			event.Status = "failed"
		}
		result := map[string]any{}
		maps.Copy(result, event.Result)
		result["msg"] = event.Msg
		tasks = append(tasks, task{event.Task, event.Status, result})
	}
	return tasks
}
