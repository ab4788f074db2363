package savedplan

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/project"
)

// Loader loads the project afresh, in check mode or for the real run.
type Loader func(check bool) (*project.Project, error)

// Make runs a project in check mode, and returns what it would change. The plan is nil if the check did not end well.
func Make(ctx context.Context, load Loader, emit func(event.Event)) (*File, *event.Recap, error) {
	p, err := load(true)
	if err != nil {
		return nil, nil, err
	}
	first, recap, err := runCheck(ctx, p, emit)
	if err != nil || recap.Interrupted || recap.Failed+recap.Unreachable > 0 {
		return nil, recap, err
	}
	second := first
	if first.hasChanges() {
		// A second check shows which bytes vary by themselves. A time stamp does so only in another second.
		if err := pause.For(ctx, time.Until(time.Now().Truncate(time.Second).Add(time.Second))); err != nil {
			return nil, recap, err
		}
		second, _, _, err = checkQuietly(ctx, load)
		if err != nil {
			return nil, recap, err
		}
	}
	f := &File{Version: formatVersion, Salt: salt(rand.Text())}
	f.Steps = first.bind(f.Salt, second)
	f.bindInputs(p)
	return f, recap, nil
}

// bindInputs takes in more than the check has read if the steps leave something free, since any input might then come through unseen.
func (f *File) bindInputs(p *project.Project) {
	f.Settings = f.Salt.digest(p.Settings())
	files := slices.Concat(p.FilesRead(), p.CodeFiles())
	hasUnbound := slices.ContainsFunc(f.Steps, func(s Step) bool { return s.Unbound })
	hasGaps := slices.ContainsFunc(f.Steps, func(s Step) bool { return slices.ContainsFunc(s.Changes, Change.hasGaps) })
	if hasUnbound || hasGaps {
		f.Variables = f.variablesOf(p)
	}
	if hasUnbound {
		files = append(files, p.FilesNearby()...)
	}
	f.Inputs = map[string]string{}
	for _, name := range files {
		f.Inputs[name] = f.Salt.digest(p.FileSum(name))
	}
}

func (f *File) variablesOf(p *project.Project) map[string]string {
	digests := map[string]string{}
	for name, text := range p.OtherInputs() {
		digests[name] = f.Salt.digest(text)
	}
	return digests
}

// checkQuietly returns a line for each task that fails, instead of events.
func checkQuietly(ctx context.Context, load Loader) (c *check, p *project.Project, failures []string, err error) {
	p, err = load(true)
	if err != nil {
		return nil, nil, nil, err
	}
	c, _, err = runCheck(ctx, p, func(e event.Event) {
		if e.Status == event.Failed && !e.Rescued || e.Status == event.Unreachable {
			failures = append(failures, Step{Role: e.Role, Task: e.Task, Host: e.Host}.String()+" fails in a check: "+e.Msg)
		}
	})
	if err == nil {
		err = ctx.Err()
	}
	return c, p, failures, err
}
