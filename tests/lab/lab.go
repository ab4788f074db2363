// Package lab starts the real servers that tests, the demo and the benchmarks run against, all on loopback.
package lab

import (
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Root is the repository's folder.
func Root() string { return root }

var root = findRoot()

func findRoot() string {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		log.Fatalf("cannot find the repository: %v", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
}

// Path is PATH with the folders that tests/tools.sh fills.
func Path() string {
	dirs := []string{filepath.Join(Root(), ".lab", "judges"), os.Getenv("PATH"), "/usr/sbin"}
	for _, dir := range []string{"tools/bin", "debian/usr/bin", "debian/bin"} {
		dirs = append(dirs, filepath.Join(Root(), ".lab", dir))
	}
	return strings.Join(dirs, ":")
}

// Tool finds a program, or says how to get it.
func Tool(name string) (string, error) {
	for _, dir := range filepath.SplitList(Path()) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", fmt.Errorf("%s is not installed. To get it, run: tests/tools.sh test", name)
}

// FreePort returns a loopback port that was free a moment ago.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

// Serve starts a server, and waits until its port answers. The function that it returns ends it.
func Serve(port int, logFile, name string, args ...string) (stop func(), err error) {
	program, err := Tool(name)
	if err != nil {
		return nil, err
	}
	output, err := os.Create(logFile)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	for range 1000 {
		if conn, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			return stop, conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	stop()
	said, _ := os.ReadFile(logFile)
	return nil, fmt.Errorf("%s did not start: %s", name, said)
}

// BusyBox fills dir with BusyBox's commands, for a PATH that has nothing else.
func BusyBox(dir string) error {
	program, err := Tool("busybox")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return exec.Command(program, "--install", "-s", dir).Run()
}
