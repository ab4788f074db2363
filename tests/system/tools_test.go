//go:build system

package system

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// task is how one task ended. Its status is ok, changed, skipped or failed.
type task struct {
	Name, Status string
	Result       map[string]any
}

// outcome is the tasks of each run of a playbook, and the container's state after the last.
type outcome struct {
	Runs  [][]task
	State []string
}

// trial is a playbook of testdata, and what is done before it.
type trial struct {
	playbook, prepare string
	runs              int
	binds             []string
}

// boot always brings Ansible along, since runner looks there for the modules that are not its own.
func (tr trial) boot(t *testing.T, binds ...string) (*box, func()) {
	testdata, err := filepath.Abs("testdata")
	require.NoError(t, err)
	b, stop := boot(t, slices.Concat([]string{testdata + ":/mnt/play", ansibleHome(t)}, binds, tr.binds)...)
	b.run(tr.prepare)
	return b, stop
}

const playFlags = " -i localhost, -c local -e ansible_python_interpreter=/usr/bin/python3 /mnt/play/"

// ansibleHome is the folder that holds Ansible and its own Python, as tests/tools.sh installs them.
func ansibleHome(t *testing.T) string {
	program, err := exec.LookPath("ansible-playbook")
	require.NoError(t, err, "to get it, run: tests/tools.sh test")
	program, err = filepath.EvalSymlinks(program)
	require.NoError(t, err)
	return filepath.Dir(filepath.Dir(program))
}

// withAnsible keeps Ansible's outcome beside the root, since it is slow, and asks again only when the trial differs.
func (tr trial) withAnsible(t *testing.T) (o outcome) {
	playbook, err := os.ReadFile("testdata/" + tr.playbook)
	require.NoError(t, err)
	kept := fmt.Sprintf("%s/%s-%.4x.json", labDir(t), tr.playbook, sha256.Sum256(fmt.Append(playbook, tr, stateScript)))
	if text, err := os.ReadFile(kept); err == nil {
		require.NoError(t, json.Unmarshal(text, &o))
		return o
	}
	b, stop := tr.boot(t)
	defer stop()
	for range tr.runs {
		o.Runs = append(o.Runs, b.ansible(tr.playbook))
	}
	o.State = b.state()
	text, _ := json.MarshalIndent(o, "", " ")
	require.NoError(t, os.WriteFile(kept, text, 0o644))
	return o
}

func (b *box) ansible(playbook string) (tasks []task) {
	var report struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts struct{ Localhost map[string]any }
			}
		}
	}
	out := b.run("ANSIBLE_STDOUT_CALLBACK=ansible.posix.json ANSIBLE_PIPELINING=1 " + ansibleHome(b.t) + "/bin/ansible-playbook" +
		playFlags + playbook)
	require.NoError(b.t, json.Unmarshal([]byte(out), &report), out)
	for _, one := range report.Plays[0].Tasks {
		status := "ok"
		for _, flag := range []string{"changed", "skipped", "failed"} {
			if one.Hosts.Localhost[flag] == true {
				status = flag
			}
		}
		_, name, _ := strings.Cut(one.Task.Name, " : ")
		if name == "" {
			name = one.Task.Name
		}
		tasks = append(tasks, task{name, status, one.Hosts.Localhost})
	}
	return tasks
}

// runnerBind builds the binary, unless SYSTEM_RUNNER names one.
func runnerBind(t *testing.T) string {
	binary := os.Getenv("SYSTEM_RUNNER")
	if binary == "" {
		binary = filepath.Join(t.TempDir(), "runner")
		out, err := exec.Command("go", "build", "-o", binary, "../../cmd/runner").CombinedOutput()
		require.NoError(t, err, string(out))
	}
	return binary + ":/mnt/runner"
}

// withRunner starts with a check, which must leave the container as it is.
func (tr trial) withRunner(t *testing.T) (o outcome) {
	b, stop := tr.boot(t, runnerBind(t))
	defer stop()
	before := b.state()
	_, _ = b.try(b.runnerCommand("--check --diff", tr.playbook)) // It may end at a task that needs an earlier one's work.
	sameState(t, before, b.state())
	for range tr.runs {
		o.Runs = append(o.Runs, b.runner(tr.playbook))
	}
	o.State = b.state()
	return o
}

func (b *box) runnerCommand(flags, playbook string) string {
	return "PATH=$PATH:" + ansibleHome(b.t) + "/bin /mnt/runner " + flags + playFlags + playbook
}

func (b *box) runner(playbook string) (tasks []task) {
	out, err := b.try(b.runnerCommand("--output json", playbook))
	assert.NoError(b.t, err, out[max(0, len(out)-3000):])
	for line := range strings.Lines(out) {
		var event struct {
			Event, Task, Status, Msg string
			Result                   map[string]any
		}
		if require.NoError(b.t, json.Unmarshal([]byte(line), &event)); event.Event == "task" {
			event.Result["msg"] = event.Msg
			tasks = append(tasks, task{event.Task, strings.Replace(event.Status, "ignored", "failed", 1), event.Result})
		}
	}
	return tasks
}

func sameState(t *testing.T, want, got []string) {
	only := func(lines, others []string) []string {
		others = slices.Sorted(slices.Values(others))
		return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
			_, found := slices.BinarySearch(others, line)
			return found || strings.HasSuffix(line, " transient") // as the unit is that lists them
		})
	}
	assert.Empty(t, strings.Join(only(want, got), "\n"), "is missing")
	assert.Empty(t, strings.Join(only(got, want), "\n"), "should not be there")
}
