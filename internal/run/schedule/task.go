package schedule

import (
	"context"

	"github.com/runner/runner/internal/playbook"
)

func (b *Batch) runTask(ctx context.Context, s *playbook.Step, hosts []*hostState, policy playbook.Policy, at position) {
	running := hosts
	if policy.RunOnce {
		running = hosts[:1]
	}
	b.scheduler.Observer.TaskStarted(b, s, len(running))
	b.scheduler.each(s, running, func(i int, h *hostState) {
		job := b.job(s, h, at)
		result := b.inTurn(ctx, job, policy.Throttle)
		b.settle(h, job, result)
		for _, handler := range result.Notify {
			b.notify(ctx, h, handler, at)
		}
		b.noteTopics(h, result.Topics)
		sharing := hosts[i : i+1]
		if policy.RunOnce {
			sharing = b.sharingRunOnce(s, hosts, h.isOut() && at.rescuable)
		}
		for _, other := range sharing {
			b.share(h, other, result, at)
		}
	})
	b.enforceThresholds(hosts, at)
}

// sharingRunOnce lists the hosts for which a task has run once. Only those that have reached it can take its rescue.
func (b *Batch) sharingRunOnce(s *playbook.Step, reached []*hostState, isRescued bool) []*hostState {
	if !s.Dialect.Results.RunOnceForBatch || isRescued || b.state.plan.Free {
		return reached
	}
	return where(b.hosts, func(h *hostState) bool { return h == reached[0] || !h.unreachable })
}

// share gives a host the variables that a task has set. Under run_once, it also shares the fate of the host that ran the task.
func (b *Batch) share(from, to *hostState, result Result, at position) {
	for name, v := range result.Variables {
		to.Set(v, name)
	}
	if to != from && result.Share != nil {
		result.Share(to.Host)
	}
	if to != from && from.isOut() {
		to.failed = true
		if !at.rescuable {
			b.lose(to)
		}
	}
}

// inTurn runs a task once a fork is free and, under throttle, once it is the host's turn.
func (b *Batch) inTurn(ctx context.Context, job Job, throttle int) Result {
	if throttle > 0 {
		turns, _ := b.throttles.Get(job.Step, func() (chan struct{}, error) { return make(chan struct{}, throttle), nil })
		turns <- struct{}{}
		defer func() { <-turns }()
	}
	b.scheduler.forks <- struct{}{}
	defer func() { <-b.scheduler.forks }()
	if ctx.Err() != nil {
		return Result{}
	}
	return b.scheduler.Executor.RunTask(ctx, job)
}
