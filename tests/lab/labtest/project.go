package tests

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
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/tests/lab"
)

// project is a folder in which a test runs runner, with a home folder of its own.
type project struct {
	t   require.TestingT
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	dir := t.TempDir()
	return &project{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir + "/home", "GORACE=" + raceSettings}}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(text), 0o644))
}

func (p *project) read(name string) string {
	data, _ := os.ReadFile(p.path(name))
	return string(data)
}

func (p *project) tree(name string) map[string]string {
	tree, err := lab.Tree(p.path(name))
	require.NoError(p.t, err)
	return tree
}

func (p *project) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.dir, p.env
	return cmd
}

// must runs a program that has to succeed, and returns its standard output.
func (p *project) must(name string, args ...string) string {
	var stderr strings.Builder
	cmd := p.command(name, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(p.t, err, "%s %v\n%s%s", name, args, out, &stderr)
	return string(out)
}

// offline runs a subcommand, such as render, that has to succeed.
func (p *project) offline(subcommand string, args ...string) string {
	return p.must("runner", append([]string{subcommand}, args...)...)
}

type taskEvent struct {
	Event, Role, Task, Host, Status, Msg, Diff string
	Changed                                    int
	Result                                     struct {
		Objects []struct{ Kind, Name, Action string }
		Stdout  string
	}
}

type runResult struct {
	code, changed int
	tasks         []taskEvent
	output        string
}

func (p *project) try(args ...string) (r runResult) {
	var stderr strings.Builder
	cmd := p.command("runner", append([]string{"--output", "json"}, args...)...)
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	r.code = cmd.ProcessState.ExitCode()
	r.output = string(out) + stderr.String()
	for line := range bytes.Lines(out) {
		var event taskEvent
		require.NoError(p.t, json.Unmarshal(line, &event), "%s", line)
		r.changed += event.Changed
		if event.Event == "task" {
			r.tasks = append(r.tasks, event)
		}
	}
	return r
}

func (p *project) run(args ...string) runResult {
	r := p.try(args...)
	require.Zero(p.t, r.code, r.output)
	return r
}

func (r runResult) statuses() (lines []string) {
	for _, task := range r.tasks {
		lines = append(lines, task.Host+" "+task.Task+": "+task.Status)
	}
	slices.Sort(lines)
	return lines
}

// touched lists the objects that were anything but unchanged.
func (r runResult) touched() (lines []string) {
	for _, task := range r.tasks {
		for _, o := range task.Result.Objects {
			if o.Action != "unchanged" {
				lines = append(lines, o.Action+" "+o.Kind+" "+o.Name)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func (p *project) cluster(t *testing.T, name string) *lab.Cluster {
	cluster, err := lab.StartCluster(p.path(name))
	require.NoError(t, err)
	t.Cleanup(cluster.Stop)
	return cluster
}

// fleet starts sshd, and writes its hosts to the inventory file "hosts".
func (p *project) fleet(t *testing.T, hosts int, settings []string, env ...string) *lab.SSHD {
	server, err := lab.StartSSHD(p.path("sshd"), settings, env...)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	text, err := server.Inventory(hosts, p.path("roots"))
	require.NoError(t, err)
	p.write("hosts", text)
	return server
}

func documents(t require.TestingT, text string) (objects []map[string]any) {
	for document := range strings.SplitSeq("\n"+text, "\n---\n") {
		var object map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func dig(data any, path ...string) any {
	for _, key := range path {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	return data
}

func everyField(data any, visit func(key string, v any)) {
	items, _ := data.([]any)
	fields, _ := data.(map[string]any)
	for key, inner := range fields {
		visit(key, inner)
		items = append(items, inner)
	}
	for _, inner := range items {
		everyField(inner, visit)
	}
}

func (p *project) writeJSON(name string, data any) {
	text, err := json.Marshal(data)
	require.NoError(p.t, err)
	p.write(name, string(text))
}
