package lab

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Network is a closed network for container hosts, 192.0.2.0/24, on which this machine is 192.0.2.254.
//
// It is a set of namespaces that one process holds. That process ends when its input closes, as it does when a test is killed.
// The kernel then ends the hosts and drops their mounts and links, so nothing of it stays on this machine.
type Network struct {
	holder  *exec.Cmd
	input   io.Closer
	stderr  strings.Builder
	cgroups []string // one in each hierarchy, below this process's, so that its limits still hold
	disks   string   // a folder for what nodes cannot keep in memory
	boxes   []*Box
}

// holdNetwork takes firstProcess, the folder for disks and the control groups.
// It outlasts Ctrl-C, to remove those when all hosts have ended. By then it can start no further process.
const holdNetwork = `trap '' INT
sh -ec "$0" sh "$@"
exec find "$@" '(' -type d -o -path "$1/*" ')' -delete`

// The private /run holds the hosts' disks, and the names that ip and systemd-nspawn give out.
const firstProcess = `mkdir -p -m 755 "$@"
mount -t proc proc /proc
mount -t tmpfs -o mode=755 run /run
ip link add lab type bridge
ip address add 192.0.2.254/24 dev lab
ip link set lab up
ip link set lo up
echo ready
exec cat`

// StartNetwork needs root.
func StartNetwork() (*Network, error) {
	parents, err := ownCgroups()
	if err != nil {
		return nil, err
	}
	// One name for all, since systemd-nspawn repeats one hierarchy's path in the other.
	name := "runner-lab-" + rand.Text()
	n := &Network{disks: filepath.Join(Root(), ".lab", "disks", name)}
	for _, parent := range parents {
		n.cgroups = append(n.cgroups, filepath.Join(parent, name))
	}
	n.holder = exec.Command("unshare", "--net", "--mount", "--pid", "sh", "-c", holdNetwork, firstProcess, n.disks)
	n.holder.Args = append(n.holder.Args, n.cgroups...)
	n.holder.Env = []string{"PATH=" + Path()}
	n.holder.Stderr = &n.stderr
	n.input, err = n.holder.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := n.holder.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := n.holder.Start(); err != nil {
		return nil, err
	}
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		_ = n.holder.Wait() // What it printed says more.
		return nil, fmt.Errorf("cannot make a network, which needs root and iproute2: %s", &n.stderr)
	}
	return n, nil
}

// Stop ends all hosts. Their changes are gone.
func (n *Network) Stop() error {
	if err := n.input.Close(); err != nil {
		return err
	}
	if err := n.holder.Wait(); err != nil {
		return fmt.Errorf("cannot clean up after the hosts: %w: %s", err, &n.stderr)
	}
	return nil
}

func (n *Network) namespace(kind string) string {
	return fmt.Sprintf("/proc/%d/ns/%s", n.holder.Process.Pid, kind)
}

// Command prepares a program of this machine, which reaches the hosts and nothing else.
func (n *Network) Command(program string, args ...string) *exec.Cmd {
	return exec.Command("nsenter", append([]string{"--net=" + n.namespace("net"), program}, args...)...)
}

// inside prepares a shell script that sees the network's mounts, and ends with the network.
func (n *Network) inside(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("nsenter", "--net="+n.namespace("net"), "--mount="+n.namespace("mnt"), "--pid="+n.namespace("pid_for_children"),
		"sh", "-ec", script, "sh")
	cmd.Args = append(cmd.Args, args...)
	cmd.Env = []string{"PATH=" + Path()}
	return cmd
}

// Inventory returns INI for the group "boxes", which logs in as root. It writes the key and known_hosts into home's .ssh.
func (n *Network) Inventory(home string) (string, error) {
	key := filepath.Join(home, ".ssh", "id_ed25519")
	knownHosts := filepath.Join(home, ".ssh", "known_hosts")
	if err := writeLogin(SystemFile(""), key, knownHosts); err != nil {
		return "", err
	}
	var ini strings.Builder
	ini.WriteString("[boxes]\n")
	for _, box := range n.boxes {
		fmt.Fprintf(&ini, "%s ansible_host=%s\n", box.Name, box.Address)
	}
	ini.WriteString("[boxes:vars]\nansible_user=root\nansible_python_interpreter=/usr/bin/python3\n")
	fmt.Fprintf(&ini, "ansible_ssh_private_key_file=%s\nansible_ssh_common_args=-o UserKnownHostsFile=%s\n", key, knownHosts)
	return ini.String(), nil
}

// writeLogin copies the keys from the folder in which the hosts' root was built.
func writeLogin(built, key, knownHosts string) error {
	private, err := os.ReadFile(filepath.Join(built, "key"))
	if err != nil {
		return err
	}
	hostKey, err := os.ReadFile(filepath.Join(built, "root/etc/ssh/ssh_host_ed25519_key.pub"))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(key), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(key, private, 0o600); err != nil {
		return err
	}
	return os.WriteFile(knownHosts, append([]byte("192.0.2.* "), hostKey...), 0o600)
}
