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

// Guest is a Debian VM, for what needs a kernel of its own. It can reach nothing, and its changes end with it.
type Guest struct {
	Stop func()

	port int // of sshd, on loopback
}

// GuestFile names a file that tests/vm/build.sh makes. "key" is root's private key.
func GuestFile(name string) string { return filepath.Join(Root(), ".lab", "vm", name) }

// StartGuest boots the VM in software emulation, and waits until it answers. Its console goes to logFile.
func StartGuest(logFile string) (*Guest, error) {
	if _, err := os.Stat(GuestFile("recipe")); err != nil {
		return nil, fmt.Errorf("%w. To make the disk, run: make vm-disk", err)
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	stop, err := Serve(port, logFile, "qemu-system-x86_64", "-accel", "tcg", "-m", "1024", "-nographic",
		"-kernel", GuestFile("kernel"), "-initrd", GuestFile("initrd"), "-append", "root=/dev/vda rw console=ttyS0 quiet mitigations=off",
		"-drive", "file="+GuestFile("disk.img")+",format=raw,if=virtio,snapshot=on",
		"-nic", fmt.Sprintf("user,model=virtio-net-pci,restrict=on,hostfwd=tcp:127.0.0.1:%d-:22", port))
	if err != nil {
		return nil, err
	}
	g := &Guest{Stop: stop, port: port}
	if err := g.await(); err != nil {
		stop()
		return nil, err
	}
	return g, nil
}

func (g *Guest) await() error {
	deadline := time.Now().Add(10 * time.Minute)
	for {
		_, err := g.Run("true")
		if err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(time.Second)
	}
}

// Inventory returns INI for the host "vm", which logs in as root.
func (g *Guest) Inventory() string {
	return fmt.Sprintf("vm ansible_host=127.0.0.1 ansible_port=%d ansible_user=root ansible_timeout=60 ansible_ssh_private_key_file=%s "+
		"ansible_ssh_common_args='-o StrictHostKeyChecking=accept-new'\n", g.port, GuestFile("key"))
}

// Run runs a script as root, and returns its standard output without the space around it.
func (g *Guest) Run(script string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("ssh", "-F", "none", "-i", GuestFile("key"), "-p", strconv.Itoa(g.port), "-o", "BatchMode=yes",
		"-o", "ConnectTimeout=30", "-o", "StrictHostKeyChecking=no", "-o", "UserKnownHostsFile=/dev/null", "root@127.0.0.1", script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
