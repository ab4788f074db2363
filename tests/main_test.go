// Package tests runs the built binary against real servers. Most behaviour is in scripts/*.txtar.
package tests

import (
	"bytes"
	"encoding/json"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// binDir holds the runner that is tested.
var binDir string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "runner-bin-")
	if binDir = dir; err != nil {
		log.Fatal(err)
	}
	_ = os.Setenv("PATH", dir+":"+lab.Path())
	build := exec.Command("go", "build", "-race="+strconv.FormatBool(os.Getenv("RUNNER_RACE") != ""), "-o", dir, "../cmd/runner", "../examples/embed")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	flag.Parse()
	seeded()
	syscall.Umask(0o022)
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// project is a folder in which a test runs runner, with a home folder of its own.
type project struct {
	t   require.TestingT
	dir string
	env []string
}

func newProject(t *testing.T) *project {
	dir := t.TempDir()
	return &project{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir + "/home"}}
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
	r.code, r.output = cmd.ProcessState.ExitCode(), string(out)+stderr.String()
	for line := range bytes.Lines(out) {
		var event taskEvent
		require.NoError(p.t, json.Unmarshal(line, &event), "%s", line)
		if r.changed += event.Changed; event.Event == "task" {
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

// outsideData returns a path in the test data that lies beside some checkouts. It is only an extra judge.
func outsideData(t *testing.T, name string) string {
	found := filepath.Join(lab.Root(), "..", "shared", name)
	if _, err := os.Stat(found); err != nil {
		t.Skipf("upstream's %s is not beside this checkout", name)
	}
	return found
}
