package lab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Box is a Debian host with systemd, sshd, sudo and apt, as a container. Its users are root, and ops, who may use sudo.
type Box struct {
	Name, Address string

	nspawn  *exec.Cmd
	log     strings.Builder
	ended   chan struct{} // closed when nspawn has ended, after which log may be read
	systemd string        // the process ID, as this machine sees it
}

// SystemFile names a file that tests/system/build.sh makes.
func SystemFile(name string) string { return filepath.Join(Root(), ".lab", "system", name) }

// bootBox takes the host's name, its address, the root image, the control groups, and then further flags for systemd-nspawn.
const bootBox = `name=$1 address=$2 image=$3 cgroups=$4
shift 4
ip netns add "$name"
ip link add "$name" type veth peer name eth0 netns "$name"
ip link set "$name" master lab up
ip -n "$name" address add "$address/24" dev eth0
ip -n "$name" link set lo up
ip -n "$name" link set eth0 up
ip -n "$name" route add default via 192.0.2.254

disk=/run/$name
mkdir -m 755 "$disk" "$disk/upper" "$disk/work" "$disk/root"
mount -t overlay -o "lowerdir=$image,upperdir=$disk/upper,workdir=$disk/work" overlay "$disk/root"
echo "$name" >"$disk/root/etc/hostname"
printf '127.0.0.1 localhost\n%s %s.example.test %s\n' "$address" "$name" "$name" >"$disk/root/etc/hosts"

for cgroup in $cgroups; do
  # systemd needs no other hierarchy of cgroup v1 than its own.
  [ -f "$cgroup/cgroup.controllers" ] || [ -z "${cgroup##/sys/fs/cgroup/systemd/*}" ] || continue
  mkdir -m 755 "$cgroup/$name"
  echo $$ >"$cgroup/$name/cgroup.procs"
done
exec systemd-nspawn --quiet --boot --directory "$disk/root" --machine "$name" --network-namespace-path "/run/netns/$name" \
  --private-network --register=no --keep-unit --console=passive --link-journal=no --timezone=off --resolv-conf=off "$@"`

// Boot adds hosts to the network, node1 at 192.0.2.1 and upwards, and waits until they are up.
// Each of binds, which is FOLDER or FOLDER:PLACE, shows read-only on them.
func (n *Network) Boot(count int, binds ...string) ([]*Box, error) {
	if _, err := os.Stat(SystemFile("recipe")); err != nil {
		return nil, fmt.Errorf("%w. To make the hosts' root, run: tests/system/build.sh", err)
	}
	var flags []string
	for _, bind := range binds {
		flags = append(flags, "--bind-ro="+bind)
	}
	first := len(n.boxes)
	for range count {
		if err := n.startBox(flags); err != nil {
			return nil, err
		}
	}
	for _, box := range n.boxes[first:] {
		if err := box.await(); err != nil {
			return nil, err
		}
	}
	return n.boxes[first:], nil
}

func (n *Network) startBox(flags []string) error {
	number := strconv.Itoa(len(n.boxes) + 1)
	box := &Box{Name: "node" + number, Address: "192.0.2." + number}
	args := append([]string{box.Name, box.Address, SystemFile("root"), strings.Join(n.cgroups, " ")}, flags...)
	if err := box.start(n.inside(bootBox, args...)); err != nil {
		return err
	}
	n.boxes = append(n.boxes, box)
	return nil
}

func (b *Box) start(nspawn *exec.Cmd) error {
	nspawn.Stderr = &b.log
	if err := nspawn.Start(); err != nil {
		return err
	}
	b.nspawn = nspawn
	b.ended = make(chan struct{})
	go func() {
		_ = nspawn.Wait() // It ends by being killed.
		close(b.ended)
	}()
	return nil
}

func (b *Box) await() error {
	deadline := time.After(5 * time.Minute)
	for !b.booted() {
		select {
		case <-b.ended:
			return fmt.Errorf("%s did not start: %s", b.Name, &b.log)
		case <-deadline:
			return fmt.Errorf("%s did not finish booting", b.Name)
		case <-time.After(100 * time.Millisecond):
		}
	}
	failed, err := b.Run("systemctl list-units --failed --no-legend")
	if failed != "" {
		return fmt.Errorf("%s booted with failed units: %s", b.Name, failed)
	}
	return err
}

func (b *Box) booted() bool {
	nspawn := childOf(strconv.Itoa(b.nspawn.Process.Pid))
	b.systemd = childOf(nspawn)
	// Until nspawn's child has become systemd, its namespaces may still be this machine's.
	name, _ := os.ReadFile("/proc/" + b.systemd + "/comm")
	if string(name) != "systemd\n" {
		return false
	}
	state, _ := b.Run("systemctl is-system-running --wait")
	return state == "running\n" || state == "degraded\n"
}

// childOf returns "none" unless the process has exactly one child.
func childOf(pid string) string {
	text, _ := os.ReadFile("/proc/" + pid + "/task/" + pid + "/children")
	children := strings.Fields(string(text))
	if len(children) != 1 {
		return "none"
	}
	return children[0]
}

// Command prepares a script for `sh -e` as root. It needs no sshd. The host's systemd starts it, so it has no more rights than the host.
func (b *Box) Command(script string) *exec.Cmd {
	cmd := exec.Command("nsenter", "--all", "--target", b.systemd, "systemd-run", "--quiet", "--pipe", "--collect", "--wait",
		"--property=User=root", "--property=KillMode=process", "sh", "-ec", `eval "$(cat)"`)
	cmd.Stdin = strings.NewReader(script)
	return cmd
}

// Run returns what a script prints. An error includes its standard error.
func (b *Box) Run(script string) (string, error) {
	var stderr strings.Builder
	cmd := b.Command(script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s: %w: %s", b.Name, err, &stderr)
	}
	return string(out), nil
}
