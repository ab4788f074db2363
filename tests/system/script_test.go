//go:build system

package system

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/runner/runner/tests/lab"
)

// site is one script's network and hosts.
type site struct {
	network *lab.Network
	boxes   []*lab.Box
}

type siteKey struct{}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts",
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir+"/home")
			env.Setenv("REPO", lab.Root())
			env.Setenv("LC_ALL", "C.UTF-8")
			network, err := lab.StartNetwork()
			if err != nil {
				return err
			}
			env.Values[siteKey{}] = &site{network: network}
			env.Defer(func() {
				if err := network.Stop(); err != nil {
					t.Error(err)
				}
			})
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"boxes": boxes, "on": on, "exits": exits, "control": control},
	})
}

func siteOf(ts *testscript.TestScript) *site { return ts.Value(siteKey{}).(*site) }

// boxes N boots node1 to nodeN, and writes the inventory "hosts", whose group "boxes" logs in as root.
// The key and known_hosts are in $HOME/.ssh.
func boxes(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: boxes N")
	}
	count, err := strconv.Atoi(args[0])
	ts.Check(err)
	s := siteOf(ts)
	booted, err := s.network.Boot(count)
	ts.Check(err)
	s.boxes = append(s.boxes, booted...)
	inventory, err := s.network.Inventory(ts.Getenv("HOME"))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs("hosts"), []byte(inventory), 0o644))
}

// on N COMMAND has `sh -e` run a command as root on nodeN.
func on(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: [!] on N COMMAND")
	}
	number, err := strconv.Atoi(args[0])
	ts.Check(err)
	booted := siteOf(ts).boxes
	if number < 1 || number > len(booted) {
		ts.Fatalf("there is no node%d", number)
	}
	cmd := booted[number-1].Command(strings.Join(args[1:], " "))
	cmd.Stdout = ts.Stdout()
	cmd.Stderr = ts.Stderr()
	wantSuccess(ts, !negated, cmd.Run())
}

// control PROGRAM ARGS... runs a program of this machine on the hosts' network, at 192.0.2.254.
func control(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 {
		ts.Fatalf("usage: [!] control PROGRAM ARGS...")
	}
	wantSuccess(ts, !negated, execOnNetwork(ts, args[0], args[1:]))
}

// exits CODE ARGS... runs runner on the hosts' network, and wants that exit code.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: exits CODE ARGS...")
	}
	code := exitCode(ts, execOnNetwork(ts, "runner", args[1:]))
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func execOnNetwork(ts *testscript.TestScript, program string, args []string) error {
	cmd := siteOf(ts).network.Command(program, args...)
	return ts.Exec(cmd.Path, cmd.Args[1:]...)
}

func wantSuccess(ts *testscript.TestScript, wanted bool, err error) {
	code := exitCode(ts, err)
	if wanted && code != 0 {
		ts.Fatalf("exit code %d", code)
	}
	if !wanted && code == 0 {
		ts.Fatalf("unexpected success")
	}
}

// exitCode fails the script if the program did not start.
func exitCode(ts *testscript.TestScript, err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}
