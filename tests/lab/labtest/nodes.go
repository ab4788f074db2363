package labtest

import (
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// Patience is how long a test waits for a cluster on a busy machine.
const Patience = 5 * time.Minute

// Site is a project with a closed network for nodes. The programs that it runs reach those and nothing else.
// Its inventory is the folder "inventory".
type Site struct {
	T       *testing.T
	Network *lab.Network
	project *Project
}

// NewSite has the lab's variables, and no hosts yet.
func NewSite(t *testing.T) *Site {
	network, err := lab.StartNetwork()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, network.Stop()) })
	return newSite(t, network)
}

// Beside returns another project on the same network, for a second cluster.
func (s *Site) Beside() *Site { return newSite(s.T, s.Network) }

func newSite(t *testing.T, network *lab.Network) *Site {
	s := &Site{T: t, Network: network, project: NewProject(t)}
	variables, err := lab.NodeVariables(s.Path("home"))
	require.NoError(t, err)
	s.Write("inventory/group_vars/all/lab.yml", variables)
	return s
}

// For returns the same site for a subtest.
func (s *Site) For(t *testing.T) *Site {
	project := *s.project
	project.T = t
	return &Site{T: t, Network: s.Network, project: &project}
}

func (s *Site) Path(name string) string { return s.project.Path(name) }

func (s *Site) Read(name string) string { return s.project.Read(name) }

func (s *Site) Write(name, text string) { s.project.Write(name, text) }

// Boot boots nodeN for each number.
func (s *Site) Boot(numbers ...int) []*lab.Node {
	s.T.Helper()
	nodes, err := s.Network.BootNodes(numbers...)
	require.NoError(s.T, err)
	s.T.Logf("Booted %v, on cgroup v%d, with %s", numbers, lab.CgroupVersion(), s.On(nodes[0], "containerd --version"))
	return nodes
}

// SetHosts replaces the inventory's hosts.
func (s *Site) SetHosts(controlPlanes, workers []*lab.Node) {
	s.Write("inventory/hosts.ini", lab.NodeHosts(controlPlanes, workers))
}

// SetVariables replaces the test's own variables, which override the lab's.
func (s *Site) SetVariables(yaml string) { s.Write("inventory/group_vars/all/test.yml", yaml) }

// Command prepares a program of this machine, in the project's folder and on the nodes' network.
func (s *Site) Command(program string, args ...string) *exec.Cmd {
	cmd := s.Network.Command(program, args...)
	cmd.Dir = s.project.Dir
	cmd.Env = slices.Clone(s.project.Env)
	return cmd
}

// Try runs runner with the inventory, and returns all that it printed, which the test's log gets too.
func (s *Site) Try(args ...string) (output string, exitCode int) {
	s.T.Helper()
	var printed strings.Builder
	cmd := s.Command("runner", slices.Concat(args, []string{"-i", "inventory"})...)
	cmd.Stdout = io.MultiWriter(&printed, s.T.Output())
	cmd.Stderr = cmd.Stdout
	start := time.Now()
	require.NoError(s.T, cmd.Start())
	_ = cmd.Wait() // The exit code says how it ended.
	s.T.Logf("runner %s: %s after %s", strings.Join(args, " "), cmd.ProcessState, time.Since(start).Round(time.Second))
	return printed.String(), cmd.ProcessState.ExitCode()
}

// Run is Try for a run that has to succeed.
func (s *Site) Run(args ...string) (output string) {
	s.T.Helper()
	output, exitCode := s.Try(args...)
	require.Zero(s.T, exitCode, "the exit code of runner %s", args)
	return output
}

// RequireUnchanged runs a playbook that has to succeed and change nothing.
func (s *Site) RequireUnchanged(args ...string) (output string) {
	s.T.Helper()
	return s.Run(slices.Concat(args, []string{"--detailed-exitcode", "--diff"})...)
}

// On runs a script that has to succeed, and returns its standard output without the space around it.
func (s *Site) On(node *lab.Node, script string) string {
	s.T.Helper()
	out, err := node.Run(script)
	require.NoError(s.T, err, "%s\n%s", script, out)
	return strings.TrimSpace(out)
}

// UseAPIServer has kubectl ask that control-plane node, as the administrator. runner does not see this kubeconfig.
func (s *Site) UseAPIServer(node *lab.Node) {
	s.T.Helper()
	s.Write("admin.conf", s.On(node, "cat /etc/kubernetes/admin.conf"))
	s.Kubectl("config", "set-cluster", s.Kubectl("config", "view", "-o", "jsonpath={.clusters[0].name}"),
		"--server=https://"+node.Address+":6443")
}

// TryKubectl returns standard output without the space around it, or after a failure standard error too.
func (s *Site) TryKubectl(args ...string) (string, error) {
	var stderr strings.Builder
	kubectl := filepath.Join(lab.KubernetesDir(lab.CurrentKubernetes), "kubectl")
	cmd := s.Command(kubectl, slices.Concat([]string{"--kubeconfig", "admin.conf"}, args)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out) + stderr.String(), err
	}
	return strings.TrimSpace(string(out)), nil
}

// Kubectl is TryKubectl for a command that has to succeed.
func (s *Site) Kubectl(args ...string) string {
	s.T.Helper()
	out, err := s.TryKubectl(args...)
	require.NoError(s.T, err, "kubectl %s\n%s", args, out)
	return out
}

// Create applies a manifest of the test's own.
func (s *Site) Create(manifest string) {
	s.T.Helper()
	// kubectl takes a file that starts with a brace for JSON.
	s.Write("manifest.yaml", "---\n"+manifest)
	s.Kubectl("apply", "--server-side", "--validate=false", "-f", "manifest.yaml")
}

// Eventually waits until look succeeds with text that matches the regular expression. It returns that text, without the space around it.
func (s *Site) Eventually(pattern string, look func() (string, error)) string {
	s.T.Helper()
	var text string
	require.EventuallyWithT(s.T, func(t *assert.CollectT) {
		out, err := look()
		require.NoError(t, err, out)
		text = strings.TrimSpace(out)
		require.Regexp(t, pattern, text)
	}, Patience, time.Second)
	return text
}

// Await is Eventually for what kubectl prints.
func (s *Site) Await(pattern string, args ...string) string {
	s.T.Helper()
	return s.Eventually(pattern, func() (string, error) { return s.TryKubectl(args...) })
}

// AwaitOn is Eventually for what a script prints on a node.
func (s *Site) AwaitOn(node *lab.Node, pattern, script string) string {
	s.T.Helper()
	return s.Eventually(pattern, func() (string, error) { return node.Run(script) })
}
