package schedule

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

// playState is what the batches of one play share.
type playState struct {
	plan  *Plan
	hosts []*hostState
	// inStep says that all hosts take each step together: there is one batch, and the strategy is linear.
	inStep bool
	roles  roleLedger
	all    func() value.Value
	active nameList
	// ended is set by end_play, and cutShort by any meta step that has stopped a host.
	ended, cutShort atomic.Bool
}

// Batch is a play on the hosts that run it together: all of them, or one share under serial. It implements vars.PlayHosts.
type Batch struct {
	Play *playbook.Play

	scheduler *Scheduler
	state     *playState
	hosts     []*hostState
	// size also counts the hosts of this share that have failed in earlier plays.
	size      int
	active    nameList
	throttles once.Map[*playbook.Step, chan struct{}]
	// selectedRoles holds the Identity of each role in YAML of which the tags have selected a step so far.
	selectedRoles sync.Map
	// callsSeen holds each roleCall of which selectedRoles knows all.
	callsSeen sync.Map
	// handlers is set once an include has brought more than the play's own.
	handlers atomic.Pointer[[]*playbook.Step]
	// stopped ends the playbook.
	stopped atomic.Bool
}

// AllHosts is ansible_play_hosts_all.
func (b *Batch) AllHosts() value.Value { return b.state.all() }

// ActiveHosts is ansible_play_hosts.
func (b *Batch) ActiveHosts() value.Value {
	return b.state.active.get(b.state.hosts, b.scheduler.losses.Load())
}

// BatchHosts is ansible_play_batch.
func (b *Batch) BatchHosts() value.Value { return b.active.get(b.hosts, b.scheduler.losses.Load()) }

// runPlay reports whether the playbook goes on.
func (s *Scheduler) runPlay(ctx context.Context, play *playbook.Play) bool {
	plan, counted, err := s.plan(ctx, play)
	state := s.newPlayState(plan, counted)
	b := &Batch{Play: play, scheduler: s, state: state}
	if err != nil {
		return s.Executor.Fail(Job{Step: play.Step, Host: s.Vars.Host("localhost"), Batch: b}, err).Status == ""
	}
	s.Observer.Planned(plan)
	batches := plan.batches(counted)
	state.inStep = len(batches) == 1 && (!plan.Free || len(state.hosts) == 1)
	for _, share := range batches {
		if len(active(share)) == 0 {
			continue
		}
		b = &Batch{Play: play, scheduler: s, state: state, hosts: active(share), size: len(share)}
		b.run(ctx)
		if ctx.Err() != nil || b.endsPlaybook() {
			return false
		}
		if state.ended.Load() {
			break
		}
	}
	b.finishRoles(ctx)
	s.forgive()
	failedWhole := len(counted) > 0 && len(state.hosts) == len(counted) && len(active(counted)) == 0
	return !b.stopped.Load() && !failedWhole
}

func (s *Scheduler) newPlayState(plan *Plan, counted []*hostState) *playState {
	if plan != nil && plan.Play.Order != nil && plan.Play.Dialect.Hosts.AsMatched {
		counted = nil
		for _, name := range plan.Matched {
			if s.Selects(name) {
				counted = append(counted, s.host(name))
			}
		}
	}
	return &playState{plan: plan, hosts: active(counted), all: sync.OnceValue(func() value.Value { return names(counted) })}
}

// endsPlaybook is also true for a batch that has failed whole, as in Ansible.
func (b *Batch) endsPlaybook() bool {
	failedWhole := len(b.hosts) == b.size && len(active(b.hosts)) == 0
	return b.stopped.Load() || failedWhole && !slices.ContainsFunc(b.hosts, isForgiven)
}

func (b *Batch) run(ctx context.Context) {
	b.scheduler.Observer.BatchStarted(b)
	b.start(ctx)
	defer b.resume()
	defer b.dropHandlers(ctx)
	whole := func(hosts []*hostState) {
		b.runSteps(ctx, b.Play.Steps, hosts, position{})
		b.resumeCleared(ctx, hosts)
		b.lastFlush(ctx, hosts)
	}
	if !b.state.plan.Free {
		whole(b.hosts)
		return
	}
	var running sync.WaitGroup
	for _, h := range b.hosts {
		running.Go(func() { whole([]*hostState{h}) })
	}
	running.Wait()
}

// start readies the hosts for the play.
func (b *Batch) start(ctx context.Context) {
	b.scheduler.Vars.StartBatch(b.Play)
	for _, h := range b.hosts {
		h.due, h.topics, h.roles = nil, nil, nil
	}
	// The files may say how to connect, and their names may hold facts.
	if hosts := b.hostsToGather(); len(hosts) > 0 {
		b.readVarsFiles(ctx, position{beforeFacts: true})
		b.runLeaf(ctx, b.Play.Gathering, active(hosts), position{})
	}
	b.readVarsFiles(ctx, position{})
}

func (b *Batch) hostsToGather() []*hostState {
	if !b.state.plan.GatherFacts || !b.scheduler.selected(b.Play.Gathering) {
		return nil
	}
	gathersOnce := b.scheduler.Vars.Playbook().GathersOnce
	return where(b.hosts, func(h *hostState) bool { return !gathersOnce || !h.HasGathered() })
}

func (b *Batch) readVarsFiles(ctx context.Context, at position) {
	for _, file := range b.Play.VarsFiles {
		if file.VarsFile != nil {
			b.enter(ctx, file, active(b.hosts), at)
		}
	}
}

// settle takes a job's result into the state of its host.
func (b *Batch) settle(h *hostState, job Job, result Result) {
	failed := result.Status == event.Failed
	h.failed = h.failed || failed
	if result.Status == event.Unreachable {
		h.unreachable = true
		h.droppedAt = job.Step
	}
	if h.unreachable || failed && !job.Rescuable {
		b.lose(h)
	}
	if role := job.Step.Role; role != nil && role.Identity != "" && result.Status != "" && result.Status != event.Skipped {
		h.noteRan(role)
	}
	if result.Incomplete {
		b.state.roles.noteIncomplete(job.Step, failed)
	}
}

func (b *Batch) lose(h *hostState) {
	for h.whole != nil {
		h = h.whole
	}
	if !h.lost.Swap(true) {
		b.scheduler.losses.Add(1)
	}
}

// enforceThresholds applies any_errors_fatal and max_fail_percentage. It follows every stage, with the hosts that took part.
func (b *Batch) enforceThresholds(hosts []*hostState, at position) {
	if len(active(hosts)) == len(hosts) {
		return
	}
	limit := b.state.plan.MaxFailPercentage
	fatal := b.Play.AnyErrorsFatal || at.fatal
	if fatal && at.rescuable {
		setFailed(hosts, true)
		return
	}
	if !fatal && limit < 0 {
		return
	}
	onlyFailures := !fatal && !b.state.plan.Free && b.Play.Dialect.Hosts.UnreachableIsNoFailure
	lost := len(where(b.hosts, func(h *hostState) bool { return h.lost.Load() && (!onlyFailures || !h.unreachable) }))
	if (fatal || lost*100 > limit*b.size) && !b.stopped.Swap(true) {
		b.scheduler.Observer.Say(event.Notice, fmt.Sprintf("Stopping: %d of %d hosts failed in the play %q.", lost, len(b.hosts), b.Play.Name))
	}
}
