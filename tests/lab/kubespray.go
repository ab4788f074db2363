package lab

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

//go:embed kubespray.yml
var kubesprayVariables string

//go:embed kubespray_mirror.sh
var kubesprayMirrorScript string

// kubesprayPackages are what Kubespray installs on Debian 12, and Python for Ansible.
const kubesprayPackages = `python3 python3-apt apparmor apt-transport-https bash-completion ca-certificates e2fsprogs ebtables gnupg
	ipset iputils-ping mergerfs openssl rsync socat software-properties-common unzip xfsprogs`

// prepareForKubespray hides br_netfilter from modinfo, so that Kubespray does not ask for it.
// Ansible's modprobe would fail, since a node has no /proc/modules.
const prepareForKubespray = `DEBIAN_FRONTEND=noninteractive apt-get -qq -y install python3 python3-apt iputils-ping
sed -i /br_netfilter/d /usr/lib/modules/*/modules.builtin
depmod`

// Kubespray is a closed network on which Kubespray's own playbooks can make a cluster. node1 is its control plane.
type Kubespray struct {
	Nodes []*Node

	network           *Network
	source, home, url string
	ansible           string
	env, eventsEnv    []string
}

// StartKubespray takes Kubespray's folder, which stays as it is. The cluster has no node yet.
func StartKubespray(source string) (*Kubespray, error) {
	if _, err := os.Stat(filepath.Join(source, "cluster.yml")); err != nil {
		return nil, fmt.Errorf("%q is not Kubespray's folder: %w", source, err)
	}
	// The path must be short enough for ssh's control socket.
	home, err := os.MkdirTemp("", "kubespray")
	if err != nil {
		return nil, err
	}
	network, err := StartNetwork()
	if err != nil {
		return nil, errors.Join(err, os.Remove(home))
	}
	k := &Kubespray{network: network, source: source, home: home}
	for _, step := range []func() error{k.findAnsible, k.serveMirror, k.writeVariables} {
		if err := step(); err != nil {
			return nil, errors.Join(err, k.Stop())
		}
	}
	return k, nil
}

// Stop ends the nodes, and removes all that was written.
func (k *Kubespray) Stop() error { return errors.Join(k.network.Stop(), os.RemoveAll(k.home)) }

// findAnsible gives both tools the same ansible-core and collections. runner needs them for Kubespray's own modules and filters.
func (k *Kubespray) findAnsible() (err error) {
	k.ansible, err = AnsiblePlaybookOf(OlderAnsibleVersion)
	if err != nil {
		return err
	}
	collections, err := AnsibleCollections()
	if err != nil {
		return err
	}
	libraries, err := PluginLibraries()
	if err != nil {
		return err
	}
	k.env = []string{
		"PATH=" + filepath.Dir(k.ansible) + ":" + Path(), "HOME=" + k.home, "LC_ALL=C.UTF-8", "PYTHONPATH=" + libraries,
		"ANSIBLE_COLLECTIONS_PATH=" + collections, "ANSIBLE_CACHE_PLUGIN_CONNECTION=" + filepath.Join(k.home, "facts"),
	}
	k.eventsEnv, err = AnsibleEvents(k.home)
	return err
}

func kubesprayMirror() string { return filepath.Join(Root(), ".lab", "kubespray") }

func (k *Kubespray) serveMirror() error {
	if err := buildKubesprayMirror(); err != nil {
		return err
	}
	packages, err := DebianRepository(NodeFile("root"), strings.Fields(kubesprayPackages))
	if err != nil {
		return err
	}
	served := filepath.Join(k.home, "mirror")
	err = errors.Join(os.Mkdir(served, 0o755), os.Symlink(kubesprayMirror(), served+"/files"), os.Symlink(packages, served+"/debian"))
	if err != nil {
		return err
	}
	k.url, err = k.network.Serve(served)
	return err
}

// buildKubesprayMirror builds again only if the nodes' root is newer.
func buildKubesprayMirror() error {
	root, err := os.Stat(NodeFile("recipe"))
	if err != nil {
		return fmt.Errorf("%w. To make the nodes' root, run: make nodes-root", err)
	}
	built, err := os.Stat(filepath.Join(kubesprayMirror(), "SHA256SUMS"))
	if err == nil && built.ModTime().After(root.ModTime()) {
		return nil
	}
	out, err := exec.Command("sh", "-c", kubesprayMirrorScript, "sh", NodeFile(""), kubesprayMirror()).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot pack Kubespray's downloads: %w: %s", err, out)
	}
	return nil
}

func (k *Kubespray) writeVariables() error {
	key := filepath.Join(k.home, ".ssh", "id_ed25519")
	if err := writeLogin(NodeFile(""), key, filepath.Join(k.home, ".ssh", "known_hosts")); err != nil {
		return err
	}
	etcdTag, err := os.ReadFile(NodeFile("etcd-tag"))
	if err != nil {
		return err
	}
	checksums, err := os.ReadFile(filepath.Join(kubesprayMirror(), "SHA256SUMS"))
	if err != nil {
		return err
	}
	etcdVersion, _, _ := strings.Cut(string(etcdTag), "-")
	text := fmt.Appendf(nil, "%s\nansible_user: root\nansible_ssh_private_key_file: %q\n", kubesprayVariables, key)
	text = fmt.Appendf(text, "etcd_version: %s\nmirror_url: %s/files\nmirror_checksums:\n", etcdVersion, k.url)
	for line := range strings.Lines(string(checksums)) {
		checksum, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		text = fmt.Appendf(text, "  %s: sha256:%s\n", name, checksum)
	}
	return os.WriteFile(filepath.Join(k.home, "lab.yml"), text, 0o644)
}

// AddNode boots the next node, and lists it in the inventory.
func (k *Kubespray) AddNode() error {
	booted, err := k.network.BootNodes(len(k.Nodes) + 1)
	if err != nil {
		return err
	}
	node := booted[0]
	if err := node.UseRepository(k.url + "/debian"); err != nil {
		return err
	}
	if _, err := node.Run(prepareForKubespray); err != nil {
		return err
	}
	k.Nodes = append(k.Nodes, node)
	hosts := NodeHosts(k.Nodes[:1], k.Nodes) + hostGroup("etcd", k.Nodes[:1])
	return os.WriteFile(filepath.Join(k.home, "hosts"), []byte(hosts), 0o644)
}

// Runner prepares a run of one of Kubespray's playbooks. It prints events, as JSON.
func (k *Kubespray) Runner(program string, args ...string) *exec.Cmd {
	cmd := k.network.Command(program, args...)
	cmd.Args = append(cmd.Args, "--output", "json")
	return k.inProject(cmd)
}

// Ansible is Runner for the older ansible-playbook, which Kubespray is told to accept.
func (k *Kubespray) Ansible(args ...string) *exec.Cmd {
	cmd := k.network.Command(k.ansible, args...)
	cmd.Args = append(cmd.Args, "-e", "minimal_ansible_version="+OlderAnsibleVersion)
	// Kubespray keeps ssh's connections for half an hour. With this, they end soon after the nodes.
	cmd.Env = append([]string{"ANSIBLE_SSH_COMMON_ARGS=-o ServerAliveInterval=30"}, k.eventsEnv...)
	return k.inProject(cmd)
}

func (k *Kubespray) inProject(cmd *exec.Cmd) *exec.Cmd {
	cmd.Args = append(cmd.Args, "-i", filepath.Join(k.home, "hosts"), "-e", "@"+filepath.Join(k.home, "lab.yml"), "--become")
	cmd.Dir = k.source
	cmd.Env = append(cmd.Env, k.env...)
	return cmd
}
