package engine

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/value"
)

// runsOn returns the view that gives the connection: this one, or that of the host it is delegated to.
func (v *view) runsOn() (*view, error) {
	if v.step.Task == nil || v.step.DelegateTo == nil {
		return v, nil
	}
	name, err := evalAs(v.scope(), v.step.DelegateTo, func(to cty.Value) (string, error) {
		if to.IsNull() {
			return v.member.name, nil
		}
		return value.Text(to), nil
	})
	if err != nil {
		return nil, err
	}
	on := *v
	on.member, on.cached = v.run.member(name), nil
	return &on, nil
}

func (v *view) machine() (*host.Machine, error) {
	m := v.member
	m.mu.Lock()
	machine := m.machine
	m.mu.Unlock()
	if machine != nil {
		return machine, nil
	}
	connecting := *v
	connecting.connecting, connecting.cached = true, nil
	target, err := connecting.target()
	if errors.Is(err, value.ErrUnknown) {
		return nil, fmt.Errorf("the connection variables of %s depend on its own facts, or on a result that a check does not have", m.name)
	} else if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.machine == nil {
		m.machine = host.New(v.dialer.Conn(target), &v.clock)
	}
	return m.machine, nil
}

func (v *view) sessionOn(on *view) (*host.Session, error) {
	machine, errMachine := on.machine()
	become, errBecome := v.become(on)
	return &host.Session{Machine: machine, Become: become}, cmp.Or(errMachine, errBecome)
}

func (v *view) session() (*host.Session, error) { return v.sessionOn(v) }
