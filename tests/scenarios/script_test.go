package scenarios

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

var ansible = flag.String("ansible", lab.AnsibleVersion,
	"the ansible-core on PATH. The plug-ins' scripts pass with "+lab.OlderAnsibleVersion)

func TestScripts(t *testing.T) {
	playbook, err := lab.AnsiblePlaybookOf(*ansible)
	require.NoError(t, err)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			if *ansible != lab.AnsibleVersion {
				env.Setenv("PATH", filepath.Dir(playbook)+":"+env.Getenv("PATH"))
			}
			env.Setenv("REPO", lab.Root())
			env.Setenv("LC_ALL", "C.UTF-8")
			env.Setenv("GORACE", labtest.RaceSettings)
			return os.WriteFile(env.WorkDir+"/local", []byte("[kube_control_plane]\nlocalhost ansible_connection=local runner_state_dir="+env.WorkDir+"/state\n"), 0o644)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "cluster": startCluster, "sshd": startSSHD, "writes": countWrites, "expand": expand,
		},
	})
}

// exits CODE ARGS... runs runner and wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec("runner", args[1:]...)
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// expand FILE replaces $NAME in a file.
func expand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o644))
}

var clusters sync.Map

// cluster starts an API server, and sets KUBECONFIG.
func startCluster(ts *testscript.TestScript, _ bool, _ []string) {
	cluster, err := lab.StartCluster(ts.MkAbs("cluster"))
	ts.Check(err)
	ts.Defer(cluster.Stop)
	ts.Setenv("KUBECONFIG", cluster.Kubeconfig)
	clusters.Store(ts, cluster)
}

// writes prints runner's requests to change or watch something, since it was last used.
func countWrites(ts *testscript.TestScript, _ bool, _ []string) {
	cluster, _ := clusters.Load(ts)
	requests := cluster.(*lab.Cluster).Requests()
	seen, _ := strconv.Atoi(ts.Getenv("REQUESTS_SEEN"))
	ts.Setenv("REQUESTS_SEEN", strconv.Itoa(len(requests)))
	fmt.Fprint(ts.Stdout(), strings.Join(requests[seen:], "\n"))
}

// sshd N [SETTING...] starts a server for N hosts, and writes the inventory "hosts".
func startSSHD(ts *testscript.TestScript, _ bool, args []string) {
	server, err := lab.StartSSHD(ts.MkAbs("sshd"), args[1:])
	ts.Check(err)
	ts.Defer(server.Stop)
	count, _ := strconv.Atoi(args[0])
	text, err := server.Inventory(count, ts.MkAbs("roots"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("hosts"), []byte(text), 0o644))
	ts.Setenv("PORT", strconv.Itoa(server.Port))
	ts.Setenv("LOGIN", server.User)
}
