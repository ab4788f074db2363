package engine

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/playbook"
)

// canRun is false for the handler of a role that was skipped, whose record then waits for a run that enters it.
func (v *view) canRun() bool { return v.step.Role == nil || v.role() != nil }

func (v *view) isDue() bool {
	return v.member.handlers.due[v.step] || v.member.handlers.inherited[v.step] && v.canRun()
}

// runHandlers runs what is due, in the order of the handlers' definitions.
func (b *batch) runHandlers(ctx context.Context, hosts []*member, at position) {
	if len(b.play.Handlers) == 0 || b.halted(ctx, at) {
		return
	}
	viewOf := func(m *member, s *playbook.Step) *view {
		return &view{ctx: ctx, batch: b, member: m, step: s, position: at}
	}
	if b.walk != nil {
		b.walk.handlers(ctx, b, hosts)
		return
	}
	b.each(active(hosts), func(m *member) {
		// A host that has entered no role with a handler has none to run, and is not asked.
		if !slices.ContainsFunc(b.play.Handlers, func(handler *playbook.Step) bool { return viewOf(m, handler).canRun() }) {
			return
		}
		if _, err := viewOf(m, b.play.Step).stateSession(ctx); err != nil {
			event := b.event(TaskEvent, b.play.Step, m.name)
			event.Task = "Look for handlers that are due"
			b.finish(viewOf(m, b.play.Step), event, failure(err))
		}
	})
	// A handler may notify an earlier one. Each runs at most once, so that two cannot keep each other going.
	ran := map[doorKey]bool{}
	for again := true; again; {
		again = false
		for _, handler := range b.play.Handlers {
			due := slices.DeleteFunc(slices.Clone(active(hosts)), func(m *member) bool {
				return ran[doorKey{handler, m}] || !viewOf(m, handler).isDue()
			})
			if len(due) == 0 || b.halted(ctx, at) {
				continue
			}
			again = true
			b.runTask(ctx, handler, due, at)
			for _, m := range due {
				ran[doorKey{handler, m}] = true
			}
			b.each(active(due), func(m *member) {
				delete(m.handlers.due, handler)
				delete(m.handlers.inherited, handler)
				if err := viewOf(m, handler).dropRecords(handler); err != nil && ctx.Err() == nil {
					b.finish(viewOf(m, handler), b.event(TaskEvent, handler, m.name), failure(err))
				}
			})
		}
	}
}
