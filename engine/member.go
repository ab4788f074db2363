package engine

import (
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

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
