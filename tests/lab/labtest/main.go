// Package labtest is the set-up that the end-to-end tests share: the built binary, and a folder to run it in.
package labtest

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/runner/runner/tests/lab"
)

// RaceSettings make a race show in a run that was going to fail anyway, whose exit code would otherwise hide it.
const RaceSettings = "halt_on_error=1 atexit_sleep_ms=0"

// Runner is the path of the binary under test.
func Runner() string { return filepath.Join(binDir(), "runner") }

func wantsRaceDetector() bool { return os.Getenv("RUNNER_RACE") != "" }

// binDir is the same for all packages, so that the binary is linked once.
func binDir() string {
	if wantsRaceDetector() {
		return filepath.Join(lab.Root(), ".bin", "race")
	}
	return filepath.Join(lab.Root(), ".bin", "plain")
}

// Main builds the binary, puts it and the lab's tools on PATH, and runs a package's tests.
func Main(m *testing.M) {
	if err := build(); err != nil {
		log.Fatalf("cannot build runner: %v", err)
	}
	_ = os.Setenv("PATH", binDir()+":"+lab.Path())
	flag.Parse()
	seed()
	syscall.Umask(0o022)
	os.Exit(m.Run())
}

// build holds a lock, since go test runs packages side by side.
func build() error {
	if err := os.MkdirAll(binDir(), 0o755); err != nil {
		return err
	}
	lock, err := os.Open(binDir())
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	race := "-race=" + strconv.FormatBool(wantsRaceDetector())
	cmd := exec.Command("go", "build", "-buildvcs=false", race, "-o", binDir(), "./cmd/runner", "./examples/embed")
	cmd.Dir = lab.Root()
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

// seed makes the property tests repeatable and quick, unless flags say otherwise.
func seed() {
	settings := map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(settings, given.Name) })
	for name, setting := range settings {
		// A package with no property test has no such flag.
		_ = flag.Set(name, setting)
	}
}
