package engine

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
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

type stepKey struct {
	step  *playbook.Step
	batch *batch
}

// member is a host's state during a run.
type member struct {
	name string
	// failed is set from a failure until a rescue; gone, when the host is unreachable or the play has stopped.
	failed, gone bool

	mu      sync.Mutex
	place   *inventory.Host
	vars    value.Vars
	machine *host.Machine

	factsMu sync.Mutex
	facts   cty.Value
	// lost is the error of a fact that could not be gathered, which try() must not hide.
	lost error

	handlers handlerState
	// window is how many tasks to look ahead; it shrinks while the host keeps changing.
	window int
}

func (r *Runner) newRun(emit func(Event)) *run {
	o := r.options
	run := &run{
		Runner: r, started: time.Now(), deliver: emit, slots: make(chan struct{}, o.Forks),
		dialer:  &transport.Dialer{Timeout: o.Timeout, KnownHosts: o.KnownHosts, HostKeyChecking: o.HostKeyChecking, ReadOnly: o.Check, Ask: o.Ask},
		members: map[string]*member{}, throttles: map[*playbook.Step]chan struct{}{}, stepNumbers: map[stepKey]int{}, noticed: map[string]bool{},
		recap: &Recap{Hosts: map[string]*Counts{}, Check: o.Check},
	}
	run.inventory.Store(r.inventory)
	return run
}

func (r *run) member(name string) *member {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.members[name]
	if m == nil {
		m = &member{name: name, window: maxWindow}
		r.members[name] = m
	}
	return m
}

func (r *run) addHost(added modules.NewHost) {
	r.mu.Lock()
	if r.inventory.Load() == r.Runner.inventory {
		r.inventory.Store(r.Runner.inventory.Clone())
	}
	r.mu.Unlock()
	r.inventory.Load().AddHost(added.Name, added.Groups, constants(added.Vars))
	m := r.member(added.Name)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.place = nil
}

func (m *member) set(name string, v cty.Value) { m.setNode(name, value.Const(v)) }

func (m *member) setNode(name string, node *value.Node) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.vars == nil {
		m.vars = value.Vars{}
	}
	m.vars[name] = node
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

func (r *run) emit(e Event) {
	if r.walk != nil {
		return
	}
	e.Msg = r.env.Secrets.Hide(e.Msg)
	r.emitMu.Lock()
	defer r.emitMu.Unlock()
	switch e.Kind {
	case NoticeEvent:
		if r.noticed[e.Msg] {
			return
		}
		r.noticed[e.Msg] = true
	case TaskEvent:
		if r.recap.Hosts[e.Host] == nil {
			r.recap.Hosts[e.Host] = &Counts{}
		}
		changed := e.Result.GetAttr("changed").RawEquals(cty.True)
		r.recap.Hosts[e.Host].add(e, changed)
		r.recap.add(e, changed)
	}
	r.deliver(e)
}

// event starts an event about a step.
func (b *batch) event(kind EventKind, s *playbook.Step, hostName string) Event {
	b.emitMu.Lock()
	defer b.emitMu.Unlock()
	key := stepKey{s, b}
	if b.stepNumbers[key] == 0 {
		b.stepNumbers[key] = len(b.stepNumbers) + 1
	}
	return Event{Kind: kind, Play: s.Play.Name, Role: s.RoleName(), Task: s.Name, Host: hostName, Step: b.stepNumbers[key], Start: time.Since(b.started)}
}
