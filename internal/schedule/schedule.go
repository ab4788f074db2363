// Package schedule decides which step runs next, and on which hosts: plays, batches and strategies, blocks and rescues,
// handlers, and when a failure stops everything. It runs nothing itself, but hands each job to an Executor.
package schedule

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/vars"
)

// Options is the flags that say what runs where.
type Options struct {
	Tags, SkipTags []string
	Forks          int
	// Selects is false for a host that --limit or --shard leaves out.
	Selects func(host string) bool
	// Prune says that the user wants to hear why a role is not pruned.
	Prune bool
}

// Scheduler makes one pass over a playbook.
type Scheduler struct {
	Options
	Env      *eval.Env
	Vars     *vars.Store
	Executor Executor
	Handlers HandlerRecords
	Observer Observer

	hosts map[string]*hostState
	forks chan struct{}
	// losses counts the hosts that have failed for good, so that lists of the others can be kept until it changes.
	losses atomic.Int64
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
func (s *Scheduler) each(hosts []*hostState, work func(i int, host *hostState)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1) - 1); i < len(hosts); i = int(next.Add(1) - 1) {
			work(i, hosts[i])
		}
	}
	var workers sync.WaitGroup
	for range min(len(hosts), s.Forks) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
}

func (s *Scheduler) selected(step *playbook.Step) bool { return step.Selected(s.Tags, s.SkipTags) }
