// Package tests runs the built binary against real servers. Most behaviour is in scripts/*.txtar.
package tests

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/runner/runner/tests/lab"
)

// binDir holds the runner that is tested.
var binDir string

// raceSettings make a race show in a run that was going to fail anyway, whose exit code would otherwise hide it.
const raceSettings = "halt_on_error=1 atexit_sleep_ms=0"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "runner-bin-")
	binDir = dir
	if err != nil {
		log.Fatal(err)
	}
	_ = os.Setenv("PATH", dir+":"+lab.Path())
	build := exec.Command("go", "build", "-race="+strconv.FormatBool(os.Getenv("RUNNER_RACE") != ""), "-o",
		dir, "../cmd/runner", "../examples/embed")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v: %s", err, out)
	}
	flag.Parse()
	seeded()
	syscall.Umask(0o022)
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func seeded() {
	for name, setting := range map[string]string{"rapid.seed": "1", "rapid.checks": "25", "rapid.nofailfile": "true"} {
		given := false
		flag.Visit(func(f *flag.Flag) { given = given || f.Name == name })
		if !given {
			_ = flag.Set(name, setting)
		}
	}
}
