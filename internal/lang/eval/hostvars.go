package eval

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type hostvars struct{ *Scope }

func (h hostvars) Keys() []string {
	hosts := h.source.Hosts()
	h.trail.weight += len(hosts) * hostWeight
	return hosts
}

func (h hostvars) Get(host string) (value.Value, error) {
	other, err := h.scopeOf(host)
	if err != nil {
		return value.Null(), err
	}
	return value.LazyMap(oneHost{other}), nil
}

func (h hostvars) scopeOf(host string) (*Scope, error) {
	h.noteOtherHost()
	if other, ok := h.trail.others[host]; ok {
		return other, nil
	}
	from := h.source.Other(host)
	if from == nil {
		return nil, &value.Undefined{
			Message: fmt.Sprintf("unknown host %q in hostvars", host), Hint: func() string { return source.Suggest(host, h.Keys()) },
		}
	}
	if h.trail.others == nil {
		h.trail.others = map[string]*Scope{}
	}
	other := &Scope{env: h.env, source: from, shared: map[cacheKey]outcome{}, trail: h.trail}
	h.trail.others[host] = other
	return other, nil
}

type oneHost struct{ *Scope }

// Keys leaves out the variables that are being evaluated. One that gathers all hosts' variables is among those
// of each, and would otherwise be worked out once more for every host.
func (h oneHost) Keys() []string {
	without := []string{"hostvars", "groups"}
	for _, link := range h.trail.chain {
		without = append(without, link.name)
	}
	return h.source.NamesWhere(func(name string) bool { return !slices.Contains(without, name) })
}

func (h oneHost) Get(name string) (value.Value, error) { return h.Variable(name) }

// jinjaHostvars is hostvars as Ansible has it: each look at a volatile variable draws it anew.
type jinjaHostvars struct{ hostvars }

func (h jinjaHostvars) Get(host string) (value.Value, error) {
	other, err := h.scopeOf(host)
	if err != nil {
		return value.Null(), err
	}
	return value.LazyMap(jinjaHost{oneHost{other}}), nil
}

type jinjaHost struct{ oneHost }

func (h jinjaHost) Get(name string) (value.Value, error) {
	v, _, err := h.Read(name)
	if h.Dialect().IsOlder() && value.IsUndefined(err) && h.Definition(name) != nil {
		return h.leftAsWritten(name, h.Definition(name))
	}
	return v, err
}
