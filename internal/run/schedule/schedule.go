// Package schedule decides which step runs next, and on which hosts: plays, batches and strategies, blocks and rescues,
// handlers, and when a failure stops everything. It runs nothing itself, but hands each job to an Executor.
package schedule

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/text/fnmatch"
)

// Options is the flags that say what runs where.
type Options struct {
	Tags, SkipTags []string
	Forks          int
	// Selects is false for a host that --limit or --shard leaves out.
	Selects func(host string) bool
	// Prune says that the user wants to hear why a role is not pruned.
	Prune bool
	// StartAt names the first task to run, or is a pattern for its name.
	StartAt       string
	ForceHandlers bool
	// Confirm, if set, is asked before each task and include whether to run it.
	Confirm func(task string) bool
	// InOrder, if set, has the first host take each step alone and, where it says so, the others too.
	// The steps of a parallel block then go one by one.
	InOrder func(step *playbook.Step, hosts int) bool
	// TakesRepeat, if set, may keep a host from a later call of a dependency that it has yet to run.
	TakesRepeat func(Job) bool
}

// Scheduler makes one pass over a playbook.
type Scheduler struct {
	Options
	Env      *eval.Env
	Vars     *vars.Store
	Executor Executor
	Handlers HandlerNotes
	Observer Observer

	hosts map[string]*hostState
	forks chan struct{}
	// losses counts the hosts that have failed for good, so that lists of the others can be kept until it changes.
	losses atomic.Int64
	// sideBySide counts the parallel blocks under way, in which hosts do not take one step at a time.
	sideBySide atomic.Int32
	// started is set once the task that StartAt names has been met.
	started atomic.Bool
}

// Run takes the plays in order, until one of them ends the playbook.
func (s *Scheduler) Run(ctx context.Context, plays []*playbook.Play) {
	s.hosts, s.forks = map[string]*hostState{}, make(chan struct{}, s.Forks)
	for _, play := range plays {
		if ctx.Err() != nil || !s.runPlay(ctx, play) {
			return
		}
	}
}

// each calls work for all hosts, at most Forks at a time. With one fork, it goes in order.
func (s *Scheduler) each(step *playbook.Step, hosts []*hostState, work func(i int, host *hostState)) {
	if s.sideBySide.Load() == 0 {
		defer s.Vars.StartStage(len(hosts))()
	}
	var next atomic.Int64
	forks := s.Forks
	if s.InOrder != nil && len(hosts) > 0 {
		work(0, hosts[0])
		next.Store(1)
		if len(hosts) == 1 || s.InOrder(step, len(hosts)) {
			forks = 1
		}
	}
	drain := func() {
		for i := int(next.Add(1) - 1); i < len(hosts); i = int(next.Add(1) - 1) {
			work(i, hosts[i])
		}
	}
	var workers sync.WaitGroup
	for range min(len(hosts), forks) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
}

func (s *Scheduler) selected(step *playbook.Step) bool { return step.Selected(s.Tags, s.SkipTags) }

// Started is false if no task has had the name that StartAt gives.
func (s *Scheduler) Started() bool { return s.StartAt == "" || s.started.Load() }

// takes reports whether a task, an include or a meta step is run: whether the tags select it, and StartAt has been reached.
func (b *Batch) takes(step *playbook.Step) bool {
	s := b.scheduler
	if !s.selected(step) {
		return false
	}
	if s.Started() {
		return true
	}
	for _, name := range []string{step.Name, step.RoleName() + " : " + step.Name} {
		if name == s.StartAt || fnmatch.Match(s.StartAt, name) {
			s.started.Store(true)
			return true
		}
	}
	b.state.roles.noteIncomplete(step, false)
	return false
}
