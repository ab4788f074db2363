//go:build system

// Package system has runner and Ansible do the same on a real Debian with systemd, each in a fresh container, and compares.
package system

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// labDir is where build.sh has put the root.
func labDir(t *testing.T) string {
	dir, err := filepath.Abs(cmp.Or(os.Getenv("SYSTEM_DIR"), "../../.lab/system"))
	require.NoError(t, err)
	require.DirExists(t, dir+"/root", "to make it, run: tests/system/build.sh .lab/system")
	return dir
}

// box is a container with no network, whose changes are gone when it stops.
type box struct {
	t      *testing.T
	leader string
}

// boot shows each of binds, which is FOLDER or FOLDER:PLACE, read-only in the container.
func boot(t *testing.T, binds ...string) (b *box, stop func()) {
	args := []string{
		"--quiet", "--boot", "--directory", labDir(t) + "/root", "--volatile=overlay", "--private-network", "--register=no",
		"--console=passive",
		"--link-journal=no", "--timezone=off", "--resolv-conf=off", "--hostname=box", fmt.Sprint("--machine=runner-", os.Getpid()),
	}
	if _, err := os.Stat("/run/systemd/system"); err != nil {
		args = append(args, "--keep-unit")
	}
	for _, bind := range binds {
		args = append(args, "--bind-ro="+bind)
	}
	var said strings.Builder
	nspawn := exec.Command("systemd-nspawn", args...)
	nspawn.Stderr = &said
	require.NoError(t, nspawn.Start(), "please install systemd-container")
	stop = func() { _, _ = nspawn.Process.Signal(syscall.SIGTERM), nspawn.Wait() }
	t.Cleanup(stop)
	b = &box{t: t}
	for end := time.Now().Add(5 * time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", nspawn.Process.Pid))
		b.leader = strings.TrimSpace(string(children))
		// Until nspawn's child has become systemd, its namespaces may still be this machine's.
		if name, _ := os.ReadFile("/proc/" + b.leader + "/comm"); string(name) == "systemd\n" {
			if state, _ := b.try("systemctl is-system-running --wait"); state == "running\n" {
				return b, stop
			}
		}
	}
	stop()
	t.Fatal("the container did not start: ", &said)
	return nil, nil
}

// try has the container's systemd start a script, so that it has no more rights than the container.
func (b *box) try(script string) (stdout string, err error) {
	var stderr strings.Builder
	cmd := exec.Command("nsenter", "--all", "--target", b.leader, "systemd-run", "--quiet", "--pipe", "--collect", "--wait", "-p",
		"User=root",
		"-p", "KillMode=process", "sh", "-ec", `eval "$(cat)"`)
	cmd.Stdin, cmd.Stderr = strings.NewReader(script), &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return string(out), err
}

func (b *box) run(script string) string {
	out, err := b.try(script)
	require.NoError(b.t, err, out)
	return out
}

// stateScript lists every file with its mode and owner, the content of those that are new, the packages and the services.
// It leaves out logs, caches, and what is random or holds the time.
const stateScript = `cd /
set -- / -xdev '(' -path /mnt -o -path /tmp -o -path /var/tmp -o -path /var/log -o -path /var/cache -o -path /var/lib/apt/lists -o -name __pycache__ \
  -o -path '/var/lib/postgresql/*/main/*' -o -path /var/lib/systemd -o -path /var/lib/dnf -o -path /var/lib/ntpsec -o -name .rpmdb -o -name .ansible \
  -o -name '*-old' -o -name '*-' -o -path /root/.local -o -path /var/lib/runner ')' -prune -o
find "$@" -printf '%p %y %m %u %g %l\n' | sed -E 's/\.[0-9]+\.[0-9-]+@[0-9:]+~/.BACKUP/'
find "$@" -type f -cnewer /run/host/container-manager -regextype posix-extended ! -regex '.*(ssh_host_rsa_key.*|/id_.*|snakeoil.*|/pam.d/sshd.*)' \
  -exec sha1sum {} + | sed -E 's/\.[0-9]+\.[0-9-]+@[0-9:]+~/.BACKUP/; s/^(\S+)  (.*)/\2 holds \1/'
sed 's/^\(# Updated by Ansible\).*/\1/' /etc/pam.d/sshd | cat -n | sed 's/^/pam /'
ssh-keygen -l -f /etc/ssh/ssh_host_rsa_key | cut -d' ' -f1,3-
dpkg-query -W -f 'package ${Package} ${Version} ${Status}\n'
systemctl list-unit-files --no-legend | awk '{print "unit", $1, $2}'
systemctl list-units --no-legend --plain --type=service,socket --state=running,listening,failed |
  awk '$1 !~ /^(run-|systemd-|user)/ {print "active", $1, $4}'`

func (b *box) state() []string { return strings.Split(strings.TrimSpace(b.run(stateScript)), "\n") }
