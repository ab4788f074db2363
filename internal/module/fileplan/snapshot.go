package fileplan

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// Restore undoes what made, the task's changes, did to the file. What others have written since stays. It belongs in Plan.Act.
func (s Snapshot) Restore(ctx context.Context, c *module.Call, made []module.FileChange) error {
	const tries = 20
	at := slices.IndexFunc(made, func(change module.FileChange) bool {
		return change.Path == s.Path && (change.Op == transport.Write || change.Op == transport.Remove)
	})
	if at < 0 {
		return nil
	}
	for range tries {
		err := s.undo(ctx, c, string(made[at].Content))
		if !errors.Is(err, transport.ErrChangedMeanwhile) {
			return err
		}
	}
	return fmt.Errorf("%s was not put back, since something else keeps changing it", s.Path)
}

func (s Snapshot) undo(ctx context.Context, c *module.Call, written string) error {
	now, err := TakeSnapshot(ctx, c, s.Path)
	if err != nil {
		return err
	}
	text := undoLines(s.Text, written, now.Text)
	how := Writing{editedFrom: ContentOf([]byte(now.Text)).SHA256}
	if text == "" && !s.Exists {
		return c.Host.Apply(ctx, module.FileChange{Op: transport.Remove, Path: s.Path, EditedFrom: how.editedFrom})
	}
	if s.Exists {
		how.Mode = Octal(s.Mode)
	}
	var plan module.Plan
	if err := PlanContent(ctx, c, &plan, now.Target, ContentOf([]byte(text)), how); err != nil {
		return err
	}
	return c.Host.Apply(ctx, plan.Files...)
}

// undoLines takes out of now the lines that written added to before, and puts those that it dropped in their place.
func undoLines(before, written, now string) string {
	if now == written {
		return before
	}
	added := linesOnlyIn(written, before)
	dropped := linesOnlyIn(before, written)
	lines := endedLines(now)
	place := len(lines)
	for _, line := range added {
		if at := slices.Index(lines, line); at >= 0 {
			lines = slices.Delete(lines, at, at+1)
			place = min(place, at)
		}
	}
	return strings.Join(slices.Insert(lines, min(place, len(lines)), dropped...), "")
}

func linesOnlyIn(text, other string) []string {
	others := endedLines(other)
	return slices.DeleteFunc(endedLines(text), func(line string) bool { return slices.Contains(others, line) })
}

func endedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n")+"\n")
	}
	return lines
}
