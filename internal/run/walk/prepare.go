package walk

import (
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/vars"
)

// prepareFollowing lets a module start on the tasks of its own that come right after the job's, on other cores.
// It takes only those that the walk is sure to come to.
func (j *job) prepareFollowing() {
	s := j.Step
	if s.Module.Prepare == nil {
		return
	}
	isAlike := func(next *playbook.Step) bool {
		return next.Kind == playbook.TaskStep && next.Module == s.Module && next.Parent == s.Parent && slices.Equal(next.Tags, s.Tags)
	}
	for next := s.Next; next != nil && isAlike(next); next = next.Next {
		if _, started := j.walker.prepared.LoadOrStore(next, true); started {
			return
		}
		if next.Loop == nil {
			j.prepare(next)
		}
	}
}

func (j *job) prepare(s *playbook.Step) {
	t := j.walker.tasks.At(vars.Resolver{Host: j.Host, Step: s, Play: s.Play, PlayHosts: j.Batch, Offline: true})
	if yes, _ := t.When(); !yes {
		return
	}
	unheard := &job{Job: schedule.Job{Step: s}, walker: j.walker, visit: visit{quiet: true}}
	if call, err := unheard.call(t); err == nil && call.Args.AreKnown() {
		go s.Module.Prepare(call)
	}
}
