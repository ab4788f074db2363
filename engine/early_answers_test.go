package engine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/modules"
	"github.com/runner/runner/tests/lab"
)

const driftingPlaybook = `play "p" {
  hosts = "a"
  vars  = { root = "ROOT/files", runner_state_dir = "ROOT/state" }
  task "look ahead, and drift" {
    drift {}
  }
  task "change" {
    TASK
    notify = ["handler"]
  }
  handler "handler" {
    debug { msg = "handled" }
  }
}
`

// Something else changes the files after runner has looked ahead at them. The task must do what it would have without that look.
func TestNoChangeRestsOnAnEarlyAnswer(t *testing.T) {
	for _, c := range []struct{ task, drift, status string }{
		{`copy { content = "new" ; dest = "${root}/missing" }`, "true", "changed"},
		{`copy { content = "new" ; dest = "${root}/missing" }`, "printf new >missing", "ok"},
		{`copy { content = "new" ; dest = "${root}/missing" }`, "printf other >missing; chmod 600 missing", "changed"},
		{`copy { content = "new" ; dest = "${root}/missing" }`, "mkdir missing", "failed"},
		{`copy { content = "new" ; dest = "${root}/file" }`, "printf new >file", "ok"},
		{`copy { content = "new" ; dest = "${root}/file" }`, "chmod 600 file", "changed"},
		{`copy { content = "old" ; dest = "${root}/file" ; mode = "0600" }`, "printf new >file", "changed"},
		{`copy { content = "new" ; dest = "${root}/folder/a" }`, "rmdir folder", "failed"},
		{`lineinfile { path = "${root}/file" ; line = "new" }`, "echo new >file", "ok"},
		{`file { path = "${root}/missing" ; state = "directory" ; mode = "0700" }`, "mkdir -m 755 missing", "changed"},
		{`file { path = "${root}/link" ; src = "${root}/file" ; state = "link" }`, "rm file", "failed"},
		{`file { path = "${root}/file" ; state = "absent" }`, "rm file", "ok"},
	} {
		root := t.TempDir()
		shell := func(script string) error { return exec.Command("sh", "-c", `cd "$0" && `+script, root).Run() }
		drift := &modules.Module{
			Name:   "drift",
			Probes: func(*modules.Call) []modules.Probe { return []modules.Probe{} },
			Plan: func(ctx context.Context, call *modules.Call) (modules.Plan, error) {
				if _, err := call.Host.Look(ctx, modules.Stat("/")); err != nil {
					return modules.Plan{}, err
				}
				return modules.Plan{}, shell("cd files; " + c.drift)
			},
		}
		task := strings.NewReplacer(" ; ", "\n", "{ ", "{\n", " }", "\n}").Replace(c.task)
		playbook := strings.NewReplacer("ROOT", root, "TASK", task).Replace(driftingPlaybook)
		outcome := func(noLookAhead bool) []any {
			require.NoError(t, shell("rm -rf files; mkdir -p files/folder; printf old >files/file"))
			messages, err := run(t, engine.Options{Modules: []*modules.Module{drift}, NoLookAhead: noLookAhead}, playbook)
			require.NoError(t, err)
			assert.True(t, strings.HasPrefix(messages[1], c.status), "%v: %q", c, messages)
			notes, _ := os.ReadDir(root + "/state/handlers")
			assert.Empty(t, notes, c)
			tree, err := lab.Tree(root + "/files")
			require.NoError(t, err)
			return []any{messages, tree}
		}
		assert.Equal(t, outcome(true), outcome(false), fmt.Sprint(c))
	}
}
