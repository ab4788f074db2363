package fileplan

import (
	"context"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// Snapshot is a small file as it was before a task, so that a task which fails half-way can put it back.
type Snapshot struct {
	Target
	Text string
}

// TakeSnapshot follows a link. The file need not exist.
func TakeSnapshot(ctx context.Context, c *module.Call, name string) (Snapshot, error) {
	at, err := Locate(ctx, c, name, true)
	if err != nil || !at.IsRegular() {
		return Snapshot{Target: at}, err
	}
	text, err := c.ReadText(ctx, module.Read(at.Path))
	return Snapshot{at, text}, err
}

// Restore belongs in Plan.Act.
func (s Snapshot) Restore(ctx context.Context, c *module.Call) error {
	now, err := Locate(ctx, c, s.Path, false)
	if err != nil || !s.Exists && !now.Exists {
		return err
	}
	if !s.Exists {
		return c.Host.Apply(ctx, module.FileChange{Op: transport.Remove, Path: s.Path})
	}
	var plan module.Plan
	how := Writing{Attributes: Attributes{Mode: Octal(s.Mode)}}
	if err := PlanContent(ctx, c, &plan, now, ContentOf([]byte(s.Text)), how); err != nil {
		return err
	}
	return c.Host.Apply(ctx, plan.Files...)
}
