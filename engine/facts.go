package engine

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// fallback gives ansible_NAME when nothing defines it: a fact, or a default that Ansible has.
func (v *view) fallback(name string) (*value.Node, error) {
	switch {
	case name == "managed":
		return value.Const(cty.StringVal("Ansible managed")), nil
	case name == "host" && v.step != nil:
		return value.Const(cty.StringVal(v.member.name)), nil
	case name == "user" && v.options.User != "":
		return value.Const(cty.StringVal(v.options.User)), nil
	case name != "facts" && !host.IsFact(name) || v.member.name == "":
		return nil, nil
	}
	facts, err := v.facts()
	if err != nil || name == "facts" {
		return value.Const(facts), err
	}
	if fact, err := value.Step(facts, cty.StringVal(name), ""); err == nil {
		return value.Const(fact), nil
	}
	return nil, nil
}

func (v *view) facts() (cty.Value, error) {
	m := v.member
	if v.walk != nil || v.connecting {
		return cty.DynamicVal, nil
	}
	m.factsMu.Lock()
	defer m.factsMu.Unlock()
	if !m.facts.IsNull() {
		return m.facts, nil
	} else if v.peeking {
		return cty.DynamicVal, nil
	}
	// As in Ansible, facts are seen as the play's user, whichever task asks first.
	session, err := (&view{batch: v.batch, ctx: v.ctx, member: m, step: v.play.Step, connecting: true}).session()
	if err == nil {
		m.facts, err = session.Facts(v.ctx)
	}
	if err != nil && v.foreign {
		return cty.NilVal, fmt.Errorf("cannot gather the facts of %s: %s", m.name, err.Error())
	} else if transport.IsUnreachable(err) {
		m.lost = err
	}
	return m.facts, err
}

func (m *member) takeLost() error {
	m.factsMu.Lock()
	defer m.factsMu.Unlock()
	lost := m.lost
	m.lost = nil
	return lost
}
