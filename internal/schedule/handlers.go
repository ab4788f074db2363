package schedule

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/event"
	"github.com/runner/runner/internal/playbook"
)

// notify makes a handler due, unless it has itself led to this notification: two handlers must not keep each other going.
func (b *Batch) notify(ctx context.Context, h *hostState, handler *playbook.Step, at position) {
	if slices.Contains(h.causes, handler) {
		b.scheduler.Observer.Say(event.Warning, fmt.Sprintf(
			"Handlers notify each other in a circle, so %q does not run again after %q.", handler.Name, h.causes[len(h.causes)-1].Name))
		job := b.job(handler, h, at)
		b.settle(h, job, b.scheduler.Handlers.Done(ctx, job))
		return
	}
	if h.due == nil {
		h.due = map[*playbook.Step][]*playbook.Step{}
	}
	causes := h.due[handler]
	for _, cause := range h.causes {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	h.due[handler] = causes
}

// runHandlers runs what is due, in the order of the handlers' definitions. One that a later handler notifies runs again.
func (b *Batch) runHandlers(ctx context.Context, hosts []*hostState, at position) {
	if len(b.Play.Handlers) == 0 || b.halted(ctx, at) {
		return
	}
	hosts = active(hosts)
	b.stage(b.Play.Step, hosts, at, func(i int, job Job) Result {
		left, result := b.scheduler.Handlers.LeftDue(ctx, job)
		for _, handler := range left {
			b.notify(ctx, hosts[i], handler, at)
		}
		return result
	})
	for again := true; again; {
		again = false
		for _, handler := range b.Play.Handlers {
			due := where(active(hosts), func(h *hostState) bool { _, due := h.due[handler]; return due })
			if len(due) > 0 && !b.halted(ctx, at) {
				b.runHandler(ctx, handler, due, at)
				again = true
			}
		}
	}
}

func (b *Batch) runHandler(ctx context.Context, handler *playbook.Step, hosts []*hostState, at position) {
	for _, h := range hosts {
		h.causes = append(slices.Clip(h.due[handler]), handler)
	}
	b.runTask(ctx, handler, hosts, at)
	for _, h := range hosts {
		h.causes = nil
	}
	// Where it has failed, or never started, it stays due.
	if done := active(hosts); ctx.Err() == nil {
		b.stage(handler, done, at, func(i int, job Job) Result {
			delete(done[i].due, handler)
			return b.scheduler.Handlers.Done(ctx, job)
		})
	}
}
