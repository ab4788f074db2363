// Package execute runs one task on one host for real: it connects, has the module look and decide, carries the plan out
// or in a check does not, keeps the notes of due handlers, and emits the events. It implements schedule's interfaces.
package execute

import (
	"context"
	"sync"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/concurrent/waits"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/notes"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

// Options is the flags that say how tasks run.
type Options struct {
	Check, Prune, NoLookAhead bool
	Tags, SkipTags            []string
	Forks                     int
	// Origin tells this run's due handlers from those that other playbooks and inventories have left.
	Origin notes.Origin
	// FactsRead gives the facts that the run may read.
	FactsRead func() *host.FactSet
}

// Executor is the real run. Close ends it.
type Executor struct {
	Options
	Tasks  *task.Evaluator
	Dialer *transport.Dialer
	Log    *event.Log
	// Reviewer is optional.
	Reviewer Reviewer

	clock        host.Clock
	hosts        once.Map[*vars.Host, *hostState]
	edits        editLocks
	factsForWalk once.Map[*vars.Host, value.Value]
	// rolesRun holds the roles in YAML of which a host has run a task, by roleRun.
	rolesRun sync.Map
	// factRounds counts, by factRound, the hosts that others have asked for facts.
	factRounds sync.Map
	// roles holds what each role block evaluated to, by roleKey.
	roles       sync.Map
	check       checkState
	switchedOff switchedOff

	mu          sync.Mutex
	connected   []*host.Machine
	stepNumbers map[stepKey]int
	// titles holds the names that have variables in them, as they were last evaluated.
	titles map[stepKey]string
}

// ForgetEarlyAnswers follows a change that no module has made, such as that of a lookup.
func (e *Executor) ForgetEarlyAnswers() { e.clock.Tick() }

// Close ends all connections.
func (e *Executor) Close() {
	var closing sync.WaitGroup
	for _, machine := range e.connected {
		closing.Go(machine.Close)
	}
	closing.Wait()
	e.Dialer.Close()
}

// job is a schedule.Job that is under way.
type job struct {
	schedule.Job
	executor *Executor
	// ctx is kept, since a fact is gathered in the middle of evaluating an expression.
	ctx   context.Context
	state *hostState
	task  *task.Task
	event event.Event
	// waits is nil unless the run is profiled.
	waits *waits.Account

	ahead lookAhead
	// runsOn is the host that the last item ran on: its own, or a delegate.
	runsOn *vars.Host
	// noted is the notes that this task relies on. touched says that it may have changed something.
	noted   []*note
	touched bool
	notifications
	// changes, decision and cluster, the one that the task has reached, are for the reviewer.
	decision decision
	changes  []Change
	cluster  string
}

func (e *Executor) start(ctx context.Context, scheduled schedule.Job) *job {
	ctx, account := waits.OpenPart(ctx)
	j := &job{Job: scheduled, executor: e, ctx: ctx, waits: account, state: e.stateOf(scheduled.Host)}
	j.task = j.taskOf(scheduled.Host, scheduled.Step, j.facts)
	j.event = e.newEvent(event.TaskEnded, scheduled.Batch, scheduled.Step)
	j.event.Host = scheduled.Host.Name
	return j
}

func (j *job) taskOf(h *vars.Host, step *playbook.Step, facts func(*vars.Host) (value.Value, error)) *task.Task {
	return j.executor.Tasks.At(vars.Resolver{Host: h, Step: step, Play: j.Batch.Play, PlayHosts: j.Batch, Facts: facts}).WithContext(j.ctx)
}

// Fail reports a mistake that the scheduler has met.
func (e *Executor) Fail(scheduled schedule.Job, err error) schedule.Result {
	return e.start(context.Background(), scheduled).report(task.Failure(err))
}

// NeedsRescue is true for a host that has failed.
func (*Executor) NeedsRescue(failed bool) bool { return failed }
