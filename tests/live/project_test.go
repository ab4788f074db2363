//go:build live

package live

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is how long anything may take in an emulated guest on a busy machine.
const patience = 15 * time.Minute

// project is a folder with an inventory, in which a test runs runner and kubectl. It needs no VM.
type project struct {
	t          *testing.T
	dir        string
	kubeconfig string // for kubectl only
}

func newProject(t *testing.T) *project { return &project{t: t, dir: t.TempDir()} }

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, text string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	require.NoError(p.t, os.WriteFile(p.path(name), []byte(text), 0o600))
}

// set replaces the test's own variables, which win over the lab's.
func (p *project) set(variables string) { p.write("inventory/group_vars/all/test.yml", variables) }

func (p *project) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.path("home")}
	return cmd
}

// run runs a playbook that has to succeed, and returns all that it printed and whether it changed anything.
func (p *project) run(args ...string) (output string, changed bool) {
	p.t.Helper()
	start := time.Now()
	cmd := p.command(runnerProgram, append([]string{"-i", "inventory", "--detailed-exitcode", "--diff"}, args...)...)
	var printed strings.Builder
	cmd.Stdout = io.MultiWriter(&printed, p.t.Output())
	cmd.Stderr = cmd.Stdout
	err := cmd.Run()
	code := cmd.ProcessState.ExitCode()
	p.t.Logf("runner %s: exit %d after %s", strings.Join(args, " "), code, time.Since(start).Round(time.Second))
	require.Contains(p.t, []int{0, 3}, code, err)
	return printed.String(), code == 3
}

// apply runs cluster.hcl.
func (p *project) apply(flags ...string) (output string) {
	p.t.Helper()
	output, _ = p.run(append(flags, "builtin:cluster.hcl")...)
	return output
}

// requireConverged runs cluster.hcl, which must change nothing.
func (p *project) requireConverged() {
	p.t.Helper()
	p.requireUnchanged("builtin:cluster.hcl")
}

func (p *project) requireUnchanged(playbook string) {
	p.t.Helper()
	output, changed := p.run(playbook)
	require.False(p.t, changed)
	require.NotContains(p.t, output, "does not run with the inventory's settings")
}

func (p *project) uninstall(role string) {
	p.t.Helper()
	p.write("uninstall.hcl", "play \"Uninstall\" {\n  hosts = \"kube_control_plane[0]\"\n  role \""+role+"\" { state = \"absent\" }\n}\n")
	p.run("uninstall.hcl")
}

// tryKubectl returns standard output, or after a failure standard error too.
func (p *project) tryKubectl(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := p.command("kubectl", append([]string{"--kubeconfig", p.kubeconfig}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out) + stderr.String(), err
	}
	return strings.TrimSpace(string(out)), nil
}

func (p *project) kubectl(args ...string) string {
	p.t.Helper()
	out, err := p.tryKubectl(args...)
	require.NoError(p.t, err, "kubectl %v\n%s", args, out)
	return out
}

// create applies a manifest of the test's own.
func (p *project) create(manifest string) {
	p.t.Helper()
	p.write("manifest.yaml", "---\n"+manifest) // kubectl takes a file that starts with a brace for JSON
	p.kubectl("apply", "--server-side", "--validate=false", "-f", "manifest.yaml")
}

// eventually waits until look succeeds with text that matches the regular expression, and returns that text.
func (p *project) eventually(pattern string, look func() (string, error)) (text string) {
	p.t.Helper()
	require.EventuallyWithT(p.t, func(t *assert.CollectT) {
		var err error
		text, err = look()
		require.NoError(t, err, text)
		require.Regexp(t, pattern, text)
	}, patience, 3*time.Second)
	return text
}

// await is eventually, for what kubectl prints.
func (p *project) await(pattern string, args ...string) string {
	p.t.Helper()
	return p.eventually(pattern, func() (string, error) { return p.tryKubectl(args...) })
}
