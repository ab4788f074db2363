package labtest

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// Project is a folder in which a test runs runner, with a home folder of its own.
type Project struct {
	T   require.TestingT
	Dir string
	Env []string
}

func NewProject(t *testing.T) *Project {
	dir := t.TempDir()
	return &Project{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir + "/home", "GORACE=" + RaceSettings}}
}

func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

func (p *Project) Write(name, text string) {
	require.NoError(p.T, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	require.NoError(p.T, os.WriteFile(p.Path(name), []byte(text), 0o644))
}

func (p *Project) Read(name string) string {
	data, _ := os.ReadFile(p.Path(name))
	return string(data)
}

func (p *Project) Tree(name string) map[string]string {
	tree, err := lab.Tree(p.Path(name))
	require.NoError(p.T, err)
	return tree
}

func (p *Project) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Must runs a program that has to succeed, and returns its standard output.
func (p *Project) Must(name string, args ...string) string {
	var stderr strings.Builder
	cmd := p.Command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(p.T, err, "%s %v\n%s%s", name, args, out, &stderr)
	return string(out)
}

// Offline runs a subcommand, such as render, that has to succeed.
func (p *Project) Offline(subcommand string, args ...string) string {
	return p.Must("runner", append([]string{subcommand}, args...)...)
}

type TaskEvent struct {
	Event, Role, Task, Host, Status, Msg, Diff string
	Changed                                    int
	Result                                     struct {
		Objects []struct{ Kind, Name, Action string }
		Stdout  string
	}
}

type RunResult struct {
	Code, Changed int
	Tasks         []TaskEvent
	Output        string
}

func (p *Project) Try(args ...string) (r RunResult) {
	var stderr strings.Builder
	cmd := p.Command("runner", append([]string{"--output", "json"}, args...)...)
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	r.Code = cmd.ProcessState.ExitCode()
	r.Output = string(out) + stderr.String()
	for line := range bytes.Lines(out) {
		var event TaskEvent
		require.NoError(p.T, json.Unmarshal(line, &event), "%s", line)
		r.Changed += event.Changed
		if event.Event == "task" {
			r.Tasks = append(r.Tasks, event)
		}
	}
	return r
}

func (p *Project) Run(args ...string) RunResult {
	r := p.Try(args...)
	require.Zero(p.T, r.Code, r.Output)
	return r
}

func (r RunResult) Statuses() (lines []string) {
	for _, task := range r.Tasks {
		lines = append(lines, task.Host+" "+task.Task+": "+task.Status)
	}
	slices.Sort(lines)
	return lines
}

// Touched lists the objects that were anything but unchanged.
func (r RunResult) Touched() (lines []string) {
	for _, task := range r.Tasks {
		for _, o := range task.Result.Objects {
			if o.Action != "unchanged" {
				lines = append(lines, o.Action+" "+o.Kind+" "+o.Name)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func (p *Project) WriteJSON(name string, data any) {
	text, err := json.Marshal(data)
	require.NoError(p.T, err)
	p.Write(name, string(text))
}
