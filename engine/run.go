package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/modules"
)

// run is one pass over the playbook: the real one, or the walk before it, which has no connection.
type run struct {
	*Runner
	// walk is nil in the real run.
	walk    *walk
	started time.Time
	dialer  *transport.Dialer
	clock   host.Clock
	slots   chan struct{}
	// skippedActs says that a check skipped something on the control machine, which any task may depend on.
	skippedActs atomic.Bool

	// inventory is cloned before add_host or group_by first changes it.
	inventory atomic.Pointer[inventory.Inventory]

	mu        sync.Mutex
	members   map[string]*member
	throttles map[*playbook.Step]chan struct{}

	emitMu      sync.Mutex
	deliver     func(Event)
	recap       *Recap
	stepNumbers map[stepKey]int
	noticed     map[string]bool
}

func (r *Runner) newRun(emit func(Event)) *run {
	o := r.options
	run := &run{
		Runner: r, started: time.Now(), deliver: emit, slots: make(chan struct{}, o.Forks),
		dialer: &transport.Dialer{
			Timeout: o.Timeout, KnownHosts: o.KnownHosts, HostKeyChecking: o.HostKeyChecking, ReadOnly: o.Check, Ask: o.Ask,
		},
		members: map[string]*member{}, throttles: map[*playbook.Step]chan struct{}{}, stepNumbers: map[stepKey]int{},
		noticed: map[string]bool{},
		recap:   &Recap{Hosts: map[string]*Counts{}, Check: o.Check},
	}
	run.inventory.Store(r.inventory)
	return run
}

func (r *run) keepers() (keepers []modules.Keeper) {
	for _, m := range r.modules {
		if m.Keeper != nil && !slices.Contains(keepers, m.Keeper) {
			keepers = append(keepers, m.Keeper)
		}
	}
	return keepers
}

func (r *run) close() {
	for _, keeper := range r.keepers() {
		keeper.Close()
	}
	var closing sync.WaitGroup
	for _, m := range r.members {
		if m.machine != nil {
			closing.Go(m.machine.Close)
		}
	}
	closing.Wait()
	r.dialer.Close()
}

// each calls work for all hosts, at most Forks at a time. The walk goes in order, so that its output does.
func (r *run) each(hosts []*member, work func(*member)) {
	if r.walk != nil || len(hosts) == 1 {
		for _, m := range hosts {
			work(m)
		}
		return
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(hosts), r.options.Forks) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(hosts)); i = next.Add(1) - 1 {
				work(hosts[i])
			}
		})
	}
	workers.Wait()
}
