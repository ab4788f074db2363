package lab

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Guest is a Debian VM on the disk that tests/vm/build.sh makes. It can reach nothing but the other guest.
type Guest struct {
	Name    string // node1 or node2
	Address string // on the link between the guests
	SSHPort int    // on loopback
	APIPort int    // on loopback, for the guest's port 6443
	dir     string
	stop    func()
}

// Size is what a guest has to work with. One emulated CPU gets more done for the same real time than each of two.
type Size struct{ CPUs, MemoryMiB int }

// Without the TSC, each look at the clock is a system call and an emulated device, and Go programs look all the time.
const kernelArgs = "root=/dev/vda rw console=ttyS0 quiet mitigations=off init_on_alloc=0 tsc=reliable"

// GuestFile names a file that tests/vm/build.sh makes. "key" is root's private key.
func GuestFile(name string) string { return filepath.Join(Root(), ".lab", "vm", name) }

// StartGuests starts one or two guests whose disks lie in dir, and waits until they answer.
// One that was saved there starts where it was saved, and one that was paused there goes on.
func StartGuests(dir string, sizes ...Size) (guests []*Guest, err error) {
	link, err := FreePort()
	for i, size := range sizes {
		g := &Guest{Name: fmt.Sprint("node", i+1), Address: fmt.Sprint("192.0.2.", i+1), dir: dir}
		guests = append(guests, g)
		if err == nil && g.resume() != nil {
			err = g.boot(i+1, size, link)
		}
	}
	for _, g := range guests {
		if err == nil {
			err = g.await()
		}
	}
	if err != nil {
		for _, g := range guests {
			g.Stop()
		}
		return nil, err
	}
	return guests, nil
}

func (g *Guest) file(extension string) string { return filepath.Join(g.dir, g.Name+"."+extension) }

func (g *Guest) resume() error {
	ports, err := os.ReadFile(g.file("ports"))
	if err == nil {
		_, err = fmt.Sscan(string(ports), &g.SSHPort, &g.APIPort)
	}
	return errors.Join(err, g.monitor("cont"))
}

const sshConfig = `Host %s
HostName 127.0.0.1
Port %d
User root
IdentityFile %q
IdentitiesOnly yes
BatchMode yes
ConnectTimeout 60
StrictHostKeyChecking no
UserKnownHostsFile /dev/null
LogLevel error
ControlMaster auto
ControlPath %q
ControlPersist 120
`

func (g *Guest) boot(number int, size Size, link int) (err error) {
	base, err := filepath.EvalSymlinks(GuestFile("disk.img"))
	if err != nil {
		return fmt.Errorf("%w. To make it, run: make vm-disk", err)
	}
	var errSSH, errAPI error
	g.SSHPort, errSSH = FreePort()
	g.APIPort, errAPI = FreePort()
	if err := errors.Join(errSSH, errAPI, os.MkdirAll(g.dir, 0o755),
		os.WriteFile(g.file("ports"), fmt.Append(nil, g.SSHPort, g.APIPort), 0o644),
		os.WriteFile(g.file("ssh"), fmt.Appendf(nil, sshConfig, g.Name, g.SSHPort, GuestFile("key"), g.file("control")), 0o644)); err != nil {
		return err
	}
	args := []string{
		"-accel", "tcg", "-smp", strconv.Itoa(size.CPUs), "-m", strconv.Itoa(size.MemoryMiB), "-nographic",
		"-qmp", "unix:" + g.file("qmp") + ",server,nowait",
		"-kernel", GuestFile("kernel"), "-initrd", GuestFile("initrd"), "-append", kernelArgs,
		"-drive", "file=" + g.file("qcow2") + ",if=virtio,cache=unsafe",
		"-nic", fmt.Sprintf("user,model=virtio-net-pci,mac=52:54:00:00:00:01,restrict=on,"+
			"hostfwd=tcp:127.0.0.1:%d-:22,hostfwd=tcp:127.0.0.1:%d-:6443", g.SSHPort, g.APIPort),
		"-nic", fmt.Sprintf("socket,model=virtio-net-pci,mac=52:54:00:00:01:0%d,%s=127.0.0.1:%d",
			number, map[int]string{1: "listen", 2: "connect"}[number], link),
	}
	if state := g.Saved(); state != "" {
		args = append(args, "-loadvm", state)
	} else if out, err := exec.Command("qemu-img", "create", "-f", "qcow2", "-F", "raw", "-b", base, g.file("qcow2")).CombinedOutput(); err != nil {
		return fmt.Errorf("qemu-img: %w: %s", err, out)
	}
	g.stop, err = Serve(g.SSHPort, g.file("log"), "qemu-system-x86_64", args...)
	return err
}

// await also sets the guest's clock, which stands still while it is paused or saved.
func (g *Guest) await() (err error) {
	for end := time.Now().Add(10 * time.Minute); time.Now().Before(end); time.Sleep(2 * time.Second) {
		if _, err = g.Run("true", nil); err == nil {
			_, err = g.Run(fmt.Sprint("date -s @", time.Now().Unix()), nil)
			break
		}
	}
	return err
}

// Run runs a script as root, and returns its standard output without the space around it.
func (g *Guest) Run(script string, stdin io.Reader) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("ssh", "-F", g.file("ssh"), g.Name, script)
	cmd.Stdin, cmd.Stderr = stdin, &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s on %s: %w\n%s%s", script, g.Name, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (g *Guest) logOut() { _ = exec.Command("ssh", "-F", g.file("ssh"), "-O", "exit", g.Name).Run() }

// Save keeps the guests' memory and disks, as of one moment, under a name. Every later start is from there.
func Save(state string, guests ...*Guest) (err error) {
	for _, g := range guests {
		err = errors.Join(err, g.Pause())
	}
	for _, g := range guests {
		err = errors.Join(err, g.monitor("savevm "+state))
	}
	if err != nil {
		return err
	}
	for _, g := range guests {
		err = errors.Join(err, os.WriteFile(g.file("saved"), []byte(state), 0o644), g.monitor("cont"), g.await())
	}
	return err
}

// Saved names the state to start from, if there is one.
func (g *Guest) Saved() string {
	state, _ := os.ReadFile(g.file("saved"))
	return strings.TrimSpace(string(state))
}

// Pause leaves the guest in memory, where it takes no CPU, until the next StartGuests.
func (g *Guest) Pause() error {
	g.logOut()
	return g.monitor("stop")
}

// Stop powers the guest off.
func (g *Guest) Stop() {
	g.logOut()
	_ = g.monitor("quit")
	if g.stop != nil {
		g.stop()
	}
}
