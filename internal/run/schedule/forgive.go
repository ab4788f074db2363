package schedule

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
)

// forgiveLater is clear_host_errors. As in Ansible, a host that has failed stays out of this play, and one that was unreachable
// goes on with it. One that cannot be brought back to where it dropped out stays unreachable.
func (b *Batch) forgiveLater(ctx context.Context, s *playbook.Step, at position) {
	for _, name := range b.state.plan.Matched {
		h := b.scheduler.hosts[name]
		if h == nil || !h.lost.Load() {
			continue
		}
		if b.wouldResume(h) && !isResumable(h.droppedAt) {
			b.scheduler.Observer.Say(event.Warning, fmt.Sprintf(
				"%s stays unreachable: it cannot go on from %q, which is in an include, a rescue or a handler.", h.Name, h.droppedAt.Name))
			continue
		}
		h.forgiven.Store(true)
		b.scheduler.Executor.Meta(ctx, b.job(s, h, at))
	}
}

func (b *Batch) wouldResume(h *hostState) bool {
	return b.Play.Dialect.Hosts.ResumeOnceCleared && h.unreachable && !h.failed && slices.Contains(b.hosts, h)
}

func isResumable(s *playbook.Step) bool {
	for ; s.Parent != nil; s = s.Parent {
		if s.IsHandler() || s.Parent.Kind == playbook.IncludeStep || slices.Contains(s.Parent.Rescue, s) {
			return false
		}
	}
	return true
}

// resumeCleared follows the play's steps, and takes the hosts that were unreachable and have been cleared through the rest of them.
func (b *Batch) resumeCleared(ctx context.Context, hosts []*hostState) {
	for !b.halted(ctx, position{}) {
		cleared := where(hosts, func(h *hostState) bool { return isForgiven(h) && b.wouldResume(h) })
		if len(cleared) == 0 {
			return
		}
		for _, h := range cleared {
			b.scheduler.restore(h)
			if h.droppedAt != b.Play.Gathering {
				h.skipsUpTo = h.droppedAt
			}
		}
		b.runSteps(ctx, b.Play.Steps, cleared, position{resuming: true})
	}
}

// pastTheirDrop leaves out the hosts that have taken a step before they dropped out.
func pastTheirDrop(s *playbook.Step, hosts []*hostState) []*hostState {
	if s.Kind == playbook.BlockStep || s.Kind == playbook.RoleStep || s.Kind == playbook.RepeatStep {
		return hosts
	}
	past := where(hosts, func(h *hostState) bool { return h.skipsUpTo == nil })
	for _, h := range hosts {
		if h.skipsUpTo == s {
			h.skipsUpTo = nil
		}
	}
	return past
}

func isForgiven(h *hostState) bool { return h.forgiven.Load() }

// forgive follows a play.
func (s *Scheduler) forgive() {
	for _, h := range s.hosts {
		if isForgiven(h) {
			s.restore(h)
		}
	}
}

func (s *Scheduler) restore(h *hostState) {
	h.failed, h.unreachable = false, false
	h.forgiven.Store(false)
	h.lost.Store(false)
	s.losses.Add(1)
}
