package schedule

import (
	"context"

	"github.com/runner/runner/internal/playbook"
)

func (b *Batch) runMeta(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	if !s.Meta.IsPerHost() {
		hosts = hosts[:1]
	}
	entered := b.enter(ctx, s, hosts, at).entered()
	if len(entered) == 0 {
		return
	}
	switch s.Meta {
	case playbook.EndRole:
		b.state.roles.noteIncomplete(s, false)
		for _, h := range entered {
			h.leaving = s.Role
		}
	case playbook.EndHost:
		b.end(entered)
	case playbook.EndPlay, playbook.EndBatch:
		b.state.ended.Store(s.Meta == playbook.EndPlay)
		b.end(b.hosts)
	case playbook.ClearHostErrors:
		b.forgiveLater(ctx, s, at)
	case playbook.ClearFacts:
		b.scheduler.each(s, b.state.hosts, func(_ int, h *hostState) { b.scheduler.Executor.Meta(ctx, b.job(s, h, at)) })
	case playbook.RefreshInventory, playbook.ResetConnection:
		b.stage(s, entered, at, func(_ int, job Job) Result { return b.scheduler.Executor.Meta(ctx, job) })
	}
}

// end stops hosts for the rest of the batch. What they would have applied is not known, so no role of the play is whole.
func (b *Batch) end(hosts []*hostState) {
	for _, h := range hosts {
		h.ended.Store(true)
	}
	b.scheduler.losses.Add(1)
	if !b.state.cutShort.Swap(true) {
		b.Play.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.RoleStep {
				b.state.roles.noteIncomplete(s, false)
			}
		})
	}
}

// resume lets the hosts that a meta step has stopped into later plays.
func (b *Batch) resume() {
	for _, h := range b.hosts {
		if h.ended.Swap(false) {
			b.scheduler.losses.Add(1)
		}
	}
}
