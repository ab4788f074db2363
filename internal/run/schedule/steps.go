package schedule

import (
	"context"

	"github.com/runner/runner/internal/playbook"
)

// position is what the way down the tree adds to a step.
type position struct {
	rescuable, inRescue bool
	// inAlways is set inside always, which runs even when the play has stopped.
	inAlways bool
	// fatal is the any_errors_fatal of the task under way.
	fatal       bool
	beforeFacts bool
	// resuming is set for hosts that go on from where they were unreachable.
	resuming bool
}

func (b *Batch) job(s *playbook.Step, h *hostState, at position) Job {
	return Job{Step: s, Host: h.Host, Batch: b, Rescuable: at.rescuable, InRescue: at.inRescue, BeforeFacts: at.beforeFacts}
}

func (b *Batch) halted(ctx context.Context, at position) bool {
	return ctx.Err() != nil || b.stopped.Load() && !at.inAlways
}

// runSteps is the engine's main loop: each step runs on all hosts that are left, before the next starts.
func (b *Batch) runSteps(ctx context.Context, steps []*playbook.Step, hosts []*hostState, at position) {
	for _, s := range steps {
		hosts = running(hosts)
		if len(hosts) == 0 || b.halted(ctx, at) {
			return
		}
		taking := hosts
		if at.resuming {
			taking = pastTheirDrop(s, hosts)
		}
		if len(taking) > 0 {
			b.runStep(ctx, s, taking, at)
		}
	}
}

func (b *Batch) runStep(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	switch s.Kind {
	case playbook.TaskStep, playbook.IncludeStep, playbook.MetaStep:
		if b.takes(s) && b.isConfirmed(s) {
			b.runLeaf(ctx, s, hosts, at)
		}
	case playbook.BlockStep:
		b.runBlock(ctx, s, hosts, at)
	case playbook.RoleStep:
		b.runRole(ctx, s, hosts, at)
	case playbook.RepeatStep:
		b.runRepeat(ctx, s, hosts, at)
	case playbook.PhaseStep:
		if len(s.Steps) > 0 {
			b.runSteps(ctx, s.Steps, b.enter(ctx, s, hosts, at).entered(), at)
		}
	case playbook.FlushStep:
		if !s.Dialect.Handlers.FlushObeysTags || b.takes(s) {
			b.runHandlers(ctx, b.enter(ctx, s, hosts, at).entered(), s.Meta != playbook.FlushNew, at)
		}
	}
}

// runLeaf runs what may be a handler too.
func (b *Batch) runLeaf(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	if s.Kind == playbook.MetaStep {
		b.runMeta(ctx, s, hosts, at)
		return
	}
	policy, hosts := b.policy(ctx, s, hosts, at)
	if len(hosts) == 0 {
		return
	}
	at.fatal = policy.AnyErrorsFatal
	if s.Kind == playbook.IncludeStep {
		b.runInclude(ctx, s, hosts, policy, at)
	} else {
		b.runTask(ctx, s, hosts, policy, at)
	}
}

// policy asks the first host that can tell, and returns the hosts from that one on. Those before it have failed.
func (b *Batch) policy(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) (playbook.Policy, []*hostState) {
	if !s.HasPolicy() {
		return playbook.Policy{}, hosts
	}
	for i, h := range hosts {
		job := b.job(s, h, at)
		policy, result := b.scheduler.Executor.Policy(ctx, job)
		b.settle(h, job, result)
		if !h.isOut() {
			return policy, hosts[i:]
		}
	}
	return playbook.Policy{}, nil
}

// stage does one job on each host, and then sees whether the play goes on.
func (b *Batch) stage(s *playbook.Step, hosts []*hostState, at position, do func(i int, job Job) Result) {
	b.scheduler.each(s, hosts, func(i int, h *hostState) {
		job := b.job(s, h, at)
		b.settle(h, job, do(i, job))
	})
	b.enforceThresholds(hosts, at)
}

// entries is what some hosts answered at the start of a step.
type entries struct {
	hosts   []*hostState
	answers []Entry
}

func (b *Batch) enter(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) entries {
	e := entries{hosts, make([]Entry, len(hosts))}
	b.stage(s, hosts, at, func(i int, job Job) Result {
		e.answers[i] = b.scheduler.Executor.Enter(ctx, job)
		return e.answers[i].Result
	})
	return e
}

func (e entries) where(test func(Entry) bool) (hosts []*hostState) {
	for i, answer := range e.answers {
		if test(answer) {
			hosts = append(hosts, e.hosts[i])
		}
	}
	return hosts
}

func (e entries) entered() []*hostState {
	return e.where(func(answer Entry) bool { return answer.Entered })
}

func (b *Batch) runBlock(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	if s.When != nil && !s.Dialect.Roles.Inline {
		hosts = b.enter(ctx, s, hosts, at).entered()
	}
	body := at
	// A rescue of which the tags leave nothing makes nothing good.
	hasRescue := playbook.AnySelected(s.Rescue, b.scheduler.Tags, b.scheduler.SkipTags)
	body.rescuable = at.rescuable || hasRescue
	if s.Parallel && b.scheduler.InOrder == nil && b.scheduler.Started() {
		b.runParallel(ctx, s.Steps, hosts, body)
	} else {
		b.runSteps(ctx, s.Steps, hosts, body)
	}
	if hasRescue {
		b.runRescue(ctx, s, hosts, at)
	}
	if len(s.Always) > 0 {
		// A failed host runs these too, and is failed again afterwards.
		failed := where(hosts, func(h *hostState) bool { return h.failed })
		setFailed(failed, false)
		at.inAlways = true
		b.runSteps(ctx, s.Always, hosts, at)
		setFailed(failed, true)
	}
}

func (b *Batch) runRescue(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	failed := where(hosts, func(h *hostState) bool { return !h.unreachable && b.scheduler.Executor.NeedsRescue(h.failed) })
	setFailed(failed, false)
	at.inRescue = true
	b.runSteps(ctx, s.Rescue, failed, at)
}
