//go:build live

// Package live runs the add-on roles for real: their pods, webhooks and controllers, on a cluster in VMs.
// docs/contributing.md describes LIVE_IMAGES, LIVE_DIR, LIVE_PAUSE and LIVE_RUNNER.
package live

import (
	"cmp"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/runner/runner/tests/lab"
)

var (
	runnerProgram string // the binary that is tested
	labDir        string // holds the guests' disks, with the empty cluster that each test starts from
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "runner-live-")
	if err != nil {
		log.Fatal(err)
	}
	_ = os.Setenv("PATH", lab.Path())
	labDir = cmp.Or(os.Getenv("LIVE_DIR"), dir)
	runnerProgram = os.Getenv("LIVE_RUNNER")
	if runnerProgram == "" {
		runnerProgram = filepath.Join(dir, "runner")
		if out, err := exec.Command("go", "build", "-o", runnerProgram, "../../cmd/runner").CombinedOutput(); err != nil {
			log.Fatalf("%v: %s", err, out)
		}
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}
