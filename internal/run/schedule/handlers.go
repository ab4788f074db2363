package schedule

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
)

// notify makes a handler due, unless it has itself led to this notification: two handlers must not keep each other going.
func (b *Batch) notify(ctx context.Context, h *hostState, handler *playbook.Step, at position) {
	if slices.Contains(h.causes, handler) {
		b.scheduler.Observer.Say(event.Warning, fmt.Sprintf(
			"Handlers notify each other in a circle, so %q does not run again after %q.", handler.Name, h.causes[len(h.causes)-1].Name))
		b.forget(ctx, h, handler, at)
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

func (b *Batch) noteTopics(h *hostState, topics []string) {
	for _, topic := range topics {
		if h.topics == nil {
			h.topics = map[string][]*playbook.Step{}
		}
		for _, handler := range playbook.Notified(b.Handlers(), topic) {
			if !slices.Contains(h.topics[topic], handler) {
				h.topics[topic] = append(h.topics[topic], handler)
			}
		}
	}
}

// renotify finds the handlers of a host's topics anew, since one that an include has brought takes the place of an earlier one.
func (b *Batch) renotify(ctx context.Context, h *hostState, at position) {
	if b.handlers.Load() == nil {
		h.topics = nil
		return
	}
	var before, now []*playbook.Step
	for topic, answered := range h.topics {
		before = append(before, answered...)
		now = append(now, playbook.Notified(b.Handlers(), topic)...)
	}
	h.topics = nil
	for _, old := range before {
		delete(h.due, old)
		if !slices.ContainsFunc(now, func(handler *playbook.Step) bool { return playbook.IsSameHandler(handler, old) }) {
			b.forget(ctx, h, old, at)
		}
	}
	for _, handler := range now {
		b.notify(ctx, h, handler, at)
	}
}

func (b *Batch) forget(ctx context.Context, h *hostState, handler *playbook.Step, at position) {
	job := b.job(handler, h, at)
	b.settle(h, job, b.scheduler.Handlers.Done(ctx, job))
}

// runHandlers runs what is due, in the order of the handlers' definitions, and with takeLeft what earlier runs have left due.
func (b *Batch) runHandlers(ctx context.Context, hosts []*hostState, takeLeft bool, at position) {
	hosts = running(hosts)
	if len(b.Handlers()) == 0 || b.halted(ctx, at) {
		return
	}
	b.stage(b.Play.Step, hosts, at, func(i int, job Job) Result {
		b.renotify(ctx, hosts[i], at)
		if !takeLeft {
			return Result{}
		}
		return b.notifyLeftDue(ctx, hosts[i], job, at)
	})
	for {
		ranAny := b.runDueHandlers(ctx, hosts, at)
		if !ranAny || b.Play.Dialect.Handlers.OncePerFlush {
			return
		}
	}
}

func (b *Batch) notifyLeftDue(ctx context.Context, h *hostState, job Job, at position) Result {
	left, result := b.scheduler.Handlers.LeftDue(ctx, job)
	for _, handler := range left {
		if !h.isDue(handler) {
			b.notify(ctx, h, handler, at)
		}
	}
	return result
}

func (b *Batch) runDueHandlers(ctx context.Context, hosts []*hostState, at position) (ranAny bool) {
	for _, handler := range b.Handlers() {
		due := where(running(hosts), func(h *hostState) bool {
			_, isDue := h.due[handler]
			return isDue
		})
		if len(due) > 0 && !b.halted(ctx, at) {
			b.runHandler(ctx, handler, due, at)
			ranAny = true
		}
	}
	return ranAny
}

func (h *hostState) isDue(handler *playbook.Step) bool {
	for due := range h.due {
		if playbook.IsSameHandler(due, handler) {
			return true
		}
	}
	return false
}

func (b *Batch) runHandler(ctx context.Context, handler *playbook.Step, hosts []*hostState, at position) {
	for _, h := range hosts {
		if !b.Play.Dialect.Handlers.OncePerFlush {
			h.causes = append(slices.Clip(h.due[handler]), handler)
		}
	}
	b.runLeaf(ctx, handler, hosts, at)
	for _, h := range hosts {
		h.causes = nil
		for topic, answered := range h.topics {
			if slices.Contains(answered, handler) {
				delete(h.topics, topic)
			}
		}
		if b.Play.Dialect.Handlers.OncePerFlush {
			delete(h.due, handler)
		}
	}
	// Where it has failed, or never started, it stays due.
	if done := active(hosts); ctx.Err() == nil {
		b.stage(handler, done, at, func(i int, job Job) Result {
			delete(done[i].due, handler)
			return b.scheduler.Handlers.Done(ctx, job)
		})
	}
}

// lastFlush ends a play. With force_handlers, the hosts that have failed take part.
func (b *Batch) lastFlush(ctx context.Context, hosts []*hostState) {
	at := position{inAlways: b.state.plan.ForceHandlers}
	if b.state.plan.ForceHandlers {
		failed := where(hosts, func(h *hostState) bool { return h.failed })
		setFailed(failed, false)
		defer setFailed(failed, true)
	}
	b.runHandlers(ctx, hosts, true, at)
	for _, h := range running(hosts) {
		for handler := range h.due {
			if !b.halted(ctx, at) {
				b.scheduler.Observer.Say(event.Warning, fmt.Sprintf(
					"The handler %q does not run, as in Ansible: one that is defined after it has notified it in the play's last flush.", handler.Name))
				b.forget(ctx, h, handler, at)
			}
		}
	}
}

// dropHandlers ends a batch. What is still due on a host that has not failed, the playbook itself has dropped:
// by a meta step, or by rescuing a handler's failure.
func (b *Batch) dropHandlers(ctx context.Context) {
	if len(b.Handlers()) == 0 || b.halted(ctx, position{}) {
		return
	}
	hosts := where(b.hosts, func(h *hostState) bool { return !h.isOut() || isForgiven(h) && !h.unreachable })
	b.stage(b.Play.Step, hosts, position{}, func(_ int, job Job) Result { return b.scheduler.Handlers.Dropped(ctx, job) })
}
