package execute

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
)

// leftoverPatience bounds what a hint may cost when a cluster does not answer.
const leftoverPatience = 2 * time.Second

// switchedOff holds each role that a play calls and that a host has skipped, with the first such host.
type switchedOff struct {
	mu   sync.Mutex
	jobs []schedule.Job
}

// noteSwitchedOff follows a role's condition that does not hold. A role inside another is only a step of that one.
func (j *job) noteSwitchedOff() {
	if j.Step.Parent.Role != nil {
		return
	}
	j.event.SwitchedOff = true
	off := &j.executor.switchedOff
	off.mu.Lock()
	defer off.mu.Unlock()
	if last := len(off.jobs) - 1; last < 0 || off.jobs[last].Step != j.Step {
		off.jobs = append(off.jobs, j.Job)
	} else if j.Host.Name < off.jobs[last].Host.Name {
		off.jobs[last] = j.Job
	}
}

// NoteLeftovers tells of the roles that are switched off on every host, while objects of theirs remain. It follows the last play.
// It only reads, and a cluster that cannot be read is no failure: the run had nothing to do there.
func (e *Executor) NoteLeftovers(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, leftoverPatience)
	defer cancel()
	ran := map[string]bool{}
	for key := range e.roles.Range {
		ran[key.(roleKey).role.Name] = true
	}
	hints := make([]string, len(e.switchedOff.jobs))
	var looking sync.WaitGroup
	for i, scheduled := range e.switchedOff.jobs {
		// A part of a role, such as the one that applies a new cluster's pod network, is not meant to stay on.
		if role := scheduled.Step.Role; !ran[role.Name] && !strings.Contains(role.Name, "/") && ctx.Err() == nil {
			looking.Go(func() { hints[i] = e.start(ctx, scheduled).leftoverHint(role) })
		}
	}
	looking.Wait()
	for _, hint := range hints {
		if hint != "" {
			e.Say(event.Notice, hint)
		}
	}
}

func (j *job) leftoverHint(role *playbook.Role) string {
	j.task = j.task.WithFacts(nil)
	for _, keeper := range role.Keepers {
		counter, ok := keeper.(module.LeftoverCounter)
		if !ok {
			continue
		}
		called, errRole := j.task.Role()
		a, err := j.newAttempt(j.task, nil)
		if errors.Join(errRole, err) != nil {
			return ""
		}
		a.call.Role = called
		if count := counter.CountLeftovers(j.ctx, a.call); count > 0 {
			return fmt.Sprintf("The role %s is switched off, but still installed (objects: %d). "+
				"To uninstall it, run a playbook with: role %q { state = \"absent\" }", role.Name, count, role.Name)
		}
	}
	return ""
}
