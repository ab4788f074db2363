//go:build system

// Package system runs the built binary against Debian hosts with systemd, sshd, sudo and apt, as containers. It needs root.
package system

import (
	"log"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/runner/runner/tests/lab"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "runner-bin-")
	if err != nil {
		log.Fatal(err)
	}
	_ = os.Setenv("PATH", dir+":"+lab.Path())
	if out, err := exec.Command("go", "build", "-trimpath", "-o", dir, "../../cmd/runner").CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	syscall.Umask(0o022)
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}
