package eval

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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
	h.noteOtherHost()
	other, ok := h.trail.others[host]
	if !ok {
		from := h.source.Other(host)
		if from == nil {
			return value.Null(), &value.Undefined{
				Message: fmt.Sprintf("unknown host %q in hostvars", host), Hint: func() string { return source.Suggest(host, h.Keys()) },
			}
		}
		if h.trail.others == nil {
			h.trail.others = map[string]*Scope{}
		}
		other = h.env.Scope(from)
		other.trail = h.trail
		h.trail.others[host] = other
	}
	return value.LazyMap(oneHost{other}), nil
}

type oneHost struct{ *Scope }

// Keys leaves out the variables that are being evaluated. One that gathers all hosts' variables is among those
// of each, and would otherwise be worked out once more for every host.
func (h oneHost) Keys() []string {
	without := []string{"hostvars", "groups"}
	for _, link := range h.trail.chain {
		_, ofOther, _ := strings.Cut(link, "].")
		without = append(without, cmp.Or(ofOther, link))
	}
	return slices.DeleteFunc(h.source.Names(), func(name string) bool { return slices.Contains(without, name) })
}

func (h oneHost) Get(name string) (value.Value, error) { return h.Variable(name) }
