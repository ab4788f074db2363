package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
)

// A role is finished, and so may be pruned, only once every host that could apply something for it has done so.

// roleLedger follows the roles of one play across its batches and hosts.
type roleLedger struct {
	mu sync.Mutex
	// waiting lists the role steps that are finished at the end of the play, and entered holds their hosts.
	waiting    []*playbook.Step
	entered    map[*playbook.Step][]*hostState
	incomplete sync.Map
}

// noteIncomplete marks the roles around a step whose effects are not known. A failure also makes its host
// pass over the rest of the block that rescues it, and so over the roles there.
func (l *roleLedger) noteIncomplete(s *playbook.Step, failed bool) {
	mark := func(s *playbook.Step) {
		if s.Kind == playbook.RoleStep {
			l.incomplete.Store(s, true)
		}
	}
	for ; s != nil; s = s.Parent {
		mark(s)
		if failed && len(s.Rescue) > 0 {
			s.Walk(mark)
		}
	}
}

func (l *roleLedger) postpone(s *playbook.Step, hosts []*hostState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entered == nil {
		l.entered = map[*playbook.Step][]*hostState{}
	}
	if !slices.Contains(l.waiting, s) {
		l.waiting = append(l.waiting, s)
	}
	l.entered[s] = append(l.entered[s], hosts...)
}

func (b *Batch) runRole(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	defer leave(s.Role, hosts)
	if s.Dialect.Roles.Inline {
		b.runInlineRole(ctx, s, hosts, at)
		return
	}
	selected := b.scheduler.selected(s)
	if some, narrowed := s.Selection(b.scheduler.Tags, b.scheduler.SkipTags); !some && (narrowed || len(s.Steps) > 0 || !selected) {
		return
	}
	entries := b.enter(ctx, s, hosts, at)
	entered := entries.entered()
	b.runSteps(ctx, s.Steps, entered, at)
	if len(s.Role.Keepers) > 0 {
		b.hostByHost(ctx, s, entered, at, b.scheduler.Executor.LeaveRole)
	}
	if selected {
		b.hostByHost(ctx, s, entries.where(func(answer Entry) bool { return answer.Remove }), at, b.scheduler.Executor.FinishRole)
	}
	if b.state.inStep && !s.Role.HandlersKeep {
		b.finishRole(ctx, s, entered, at)
	} else {
		b.state.roles.postpone(s, entered)
	}
}

// runInlineRole passes over a role that has run on a host, unless it allows duplicates. Its dependencies decide for themselves.
func (b *Batch) runInlineRole(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	role := s.Role
	b.runSteps(ctx, s.Steps[:role.Dependencies], hosts, at)
	if playbook.AnySelected(s.Steps[role.Dependencies:], b.scheduler.Tags, b.scheduler.SkipTags) {
		b.selectedRoles.Store(role.Identity, true)
	}
	if len(running(hosts)) > 0 {
		b.callsSeen.Store(b.roleCall(role.Identity, s), true)
	}
	hosts = where(hosts, func(h *hostState) bool { return !role.Once || !h.roles[role.Identity] })
	b.runSteps(ctx, s.Steps[role.Dependencies:], hosts, at)
	for _, h := range active(hosts) {
		if _, ran := h.roles[role.Identity]; ran {
			h.roles[role.Identity] = true
		}
	}
}

// roleCall is equal for the calls of a role in which the tags select the same steps.
type roleCall struct {
	identity string
	tags     playbook.TagEffect
}

func (b *Batch) roleCall(identity string, s *playbook.Step) roleCall {
	return roleCall{identity, s.TagEffect(b.scheduler.Tags, b.scheduler.SkipTags)}
}

// runRepeat reads a dependency again only if a host has yet to run some role of it.
func (b *Batch) runRepeat(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	_, wasSeen := b.callsSeen.Load(b.roleCall(s.RepeatedRole, s))
	mayRun := slices.DeleteFunc(slices.Clone(s.Repeats), func(identity string) bool {
		_, wasSelected := b.selectedRoles.Load(identity)
		return wasSeen && !wasSelected
	})
	hosts = where(hosts, func(h *hostState) bool {
		return slices.ContainsFunc(mayRun, func(identity string) bool { return !h.roles[identity] })
	})
	if takes := b.scheduler.TakesRepeat; takes != nil {
		hosts = slices.DeleteFunc(slices.Clone(hosts), func(h *hostState) bool { return !takes(b.job(s, h, at)) })
	}
	if len(hosts) == 0 {
		return
	}
	if included := b.load(ctx, s, &turn{hosts: hosts}, at); included != nil {
		b.runSteps(ctx, included.Steps, hosts, at)
	}
}

func (h *hostState) noteRan(role *playbook.Role) {
	if h.roles == nil {
		h.roles = map[string]bool{}
	}
	if !h.roles[role.Identity] {
		h.roles[role.Identity] = false
	}
}

// leave lets the hosts go on that end_role has stopped.
func leave(role *playbook.Role, hosts []*hostState) {
	for _, h := range hosts {
		if h.leaving == role {
			h.leaving = nil
		}
	}
}

// finishRoles follows the last batch of a play.
func (b *Batch) finishRoles(ctx context.Context) {
	for _, s := range b.state.roles.waiting {
		b.finishRole(ctx, s, b.state.roles.entered[s], position{})
	}
}

func (b *Batch) finishRole(ctx context.Context, s *playbook.Step, hosts []*hostState, at position) {
	if len(s.Role.Keepers) == 0 || len(hosts) == 0 {
		return
	}
	// A hook runs once, for a new node or cluster. What it applied for an earlier one is no orphan.
	for above := s.Parent; above != nil; above = above.Parent {
		if above.Kind == playbook.PhaseStep {
			return
		}
	}
	if reason := b.whyNotWhole(s); reason == "" {
		b.hostByHost(ctx, s, hosts, at, b.scheduler.Executor.FinishRole)
	} else if b.scheduler.Prune {
		b.scheduler.Observer.Say(event.Notice, fmt.Sprintf("The role %s did not run whole, so nothing of it is pruned: %s.", s.Name, reason))
	}
}

// whyNotWhole says why a whole, good run might apply more for a role than this one has. It is "" when none would.
func (b *Batch) whyNotWhole(s *playbook.Step) string {
	scheduler := b.scheduler
	if _, narrowed := s.Selection(scheduler.Tags, scheduler.SkipTags); narrowed || len(scheduler.Tags) > 0 && !scheduler.selected(s) {
		return "tags leave out some of its tasks"
	}
	if _, incomplete := b.state.roles.incomplete.Load(s); incomplete {
		return "a step failed, or cannot be predicted"
	}
	for _, name := range b.state.plan.Matched {
		if !scheduler.Selects(name) {
			return fmt.Sprintf("--limit or --shard leaves out %s, which may apply objects too", name)
		}
		if h := scheduler.hosts[name]; h.lost.Load() || h.isOut() {
			return fmt.Sprintf("%s has failed, and may apply objects too", name)
		}
	}
	return ""
}

// hostByHost takes no two hosts at once, so that a second host on the same cluster finds the work done.
func (b *Batch) hostByHost(
	ctx context.Context, s *playbook.Step, hosts []*hostState, at position, do func(context.Context, Job) Result,
) {
	hosts = active(hosts)
	for _, h := range hosts {
		if job := b.job(s, h, at); !b.halted(ctx, at) {
			b.settle(h, job, do(ctx, job))
		}
	}
	b.enforceThresholds(hosts, at)
}
