package expr

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type hostvars struct{ *Scope }

func (h hostvars) Keys() []string { return h.source.Hosts() }

func (h hostvars) Get(host string) (cty.Value, error) {
	other, ok := h.trail.others[host]
	if !ok {
		from := h.source.Other(host)
		if from == nil {
			return cty.NilVal, &value.Undefined{
				Message: fmt.Sprintf("unknown host %q in hostvars", host), Hint: func() string { return source.Suggest(host, h.Keys()) },
			}
		}
		if h.trail.others == nil {
			h.trail.others = map[string]*Scope{}
		}
		other = &Scope{env: h.env, source: from, trail: h.trail}
		h.trail.others[host] = other
	}
	return value.LazyVal(oneHost{other}), nil
}

type oneHost struct{ *Scope }

func (h oneHost) Keys() []string {
	return slices.DeleteFunc(h.source.Names(), func(name string) bool { return name == "hostvars" || name == "groups" })
}

func (h oneHost) Get(name string) (cty.Value, error) { return h.Variable(name) }
