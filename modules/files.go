package modules

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// Stat asks about a path, without following a link. The answer is in Finding.Info.
func Stat(path string) Probe { return module.Stat(path) }

// Read asks for a file's content, which is empty if the file is missing. The answer is in Finding.Output.
func Read(path string) Probe { return module.Read(path) }

// Query runs a command that changes nothing. It may be run ahead of its task, or more than once.
func Query(argv ...string) Probe { return module.Query(argv...) }

// PlanFile plans for a file on the host to hold data. mode may be empty, to keep the file's own.
func (c *Call) PlanFile(ctx context.Context, path string, data []byte, mode string) (Plan, error) {
	planned, err := fileplan.PlanFile(ctx, &module.Call{Host: c.Host, Diff: c.Diff}, path, data, mode)
	plan := Plan{Result: Result{Changed: planned.Changed}, Files: planned.Files}
	for _, diff := range planned.Diffs {
		plan.Diffs = append(plan.Diffs, Diff(diff))
	}
	return plan, err
}
