package lab

import (
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// The versions of Kubernetes whose programs and images the nodes have.
const (
	PreviousKubernetes = "1.33.4"
	CurrentKubernetes  = "1.34.3"
)

// BusyBoxImage is on every node. It has BusyBox's commands, and sleeps unless it is given one.
const BusyBoxImage = "docker.io/library/busybox:lab"

// Node is a container host that kubeadm can make a Kubernetes node of. Only root logs in to it.
//
// It is a user namespace, because a privileged pod mounts a writable /proc and /sys of its own.
// There the kernel itself refuses global settings, modules, swap and the clock.
type Node struct {
	*Box
	number  int
	network *Network
}

// NodeFile names a file that tests/lab/nodes/build.sh makes. "key" is root's private key.
func NodeFile(name string) string { return filepath.Join(Root(), ".lab", "nodes", name) }

// KubernetesDir holds kubeadm, kubelet and kubectl of one of the two versions.
func KubernetesDir(version string) string { return NodeFile("kubernetes/" + version + "/bin") }

//go:embed node.sh
var nodeScript string

// BootNodes boots nodeN at 192.0.2.N for each number, from 1 to 9, and waits until all are up.
func (n *Network) BootNodes(numbers ...int) ([]*Node, error) {
	if _, err := os.Stat(NodeFile("recipe")); err != nil {
		return nil, fmt.Errorf("%w. To make the nodes' root, run: make nodes-root", err)
	}
	if _, err := ownFiles(containerdVariable, "containerd"); err != nil {
		return nil, err
	}
	if CgroupVersion() == 2 {
		if err := delegateControllers(filepath.Dir(n.cgroups[0])); err != nil {
			return nil, err
		}
	}
	var nodes []*Node
	for _, number := range numbers {
		box := &Box{Name: fmt.Sprint("node", number), Address: fmt.Sprint("192.0.2.", number)}
		node := &Node{Box: box, number: number, network: n}
		if err := node.do("create"); err != nil {
			return nil, err
		}
		if err := node.start(node.script("boot")); err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	for _, node := range nodes {
		if err := node.await(); err != nil {
			return nil, err
		}
		if err := node.importOwnEtcd(); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func (n *Node) script(verb string) *exec.Cmd {
	cgroups := strings.Join(n.network.cgroups, " ")
	return n.network.inside(nodeScript, verb, strconv.Itoa(n.number), NodeFile(""), n.network.disks, cgroups, os.Getenv(containerdVariable))
}

func (n *Node) do(verb string) error {
	out, err := n.script(verb).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot %s %s: %w: %s", verb, n.Name, err, out)
	}
	return nil
}

func (n *Node) isOn() bool {
	select {
	case <-n.ended:
		return false
	default:
		return true
	}
}

// PullPlug ends all of the node's processes at once. Its disk stays.
func (n *Node) PullPlug() error {
	if !n.isOn() {
		return nil
	}
	pid, err := strconv.Atoi(n.systemd)
	if err != nil {
		return err
	}
	if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
		return err
	}
	<-n.ended
	return nil
}

// BootAgain starts a node whose plug was pulled, and waits until it is up.
func (n *Node) BootAgain() error {
	if n.isOn() {
		return fmt.Errorf("%s is on already", n.Name)
	}
	if err := n.start(n.script("boot")); err != nil {
		return err
	}
	return n.await()
}

// Remove pulls the plug and deletes the disk. BootNodes can then give the number to a new node.
func (n *Node) Remove() error {
	if err := n.PullPlug(); err != nil {
		return err
	}
	return n.do("remove")
}

// Import gives the node's containerd the images of an archive, such as docker save writes.
func (n *Node) Import(archive string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	return n.Feed(file, "ctr", "--namespace", "k8s.io", "images", "import", "-")
}

// Feed runs a program on the node, with that standard input.
func (n *Node) Feed(input io.Reader, argv ...string) error {
	cmd := exec.Command("nsenter", append([]string{"--all", "--target", n.systemd}, argv...)...)
	cmd.Stdin = input
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s on %s: %w: %s", argv, n.Name, err, out)
	}
	return nil
}
