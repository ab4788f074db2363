package vars

import (
	"iter"
	"maps"

	"github.com/runner/runner/internal/value"
)

// Undo holds what some variables and facts were before a task set them. The zero value is ready.
type Undo struct{ hosts map[*Host]*formerState }

// formerState has a nil entry for a name that had no value.
type formerState struct {
	set, included value.Vars
	facts         hostFacts
}

// Remember comes before a change to a host. Of several changes to one name, only the first counts.
func (u *Undo) Remember(h *Host, set map[string]value.Value, included value.Vars) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if u.hosts == nil {
		u.hosts = map[*Host]*formerState{}
	}
	if u.hosts[h] == nil {
		u.hosts[h] = &formerState{set: value.Vars{}, included: value.Vars{}, facts: h.facts}
	}
	remember(u.hosts[h].set, h.set, maps.Keys(set))
	remember(u.hosts[h].included, h.included, maps.Keys(included))
}

func remember(former, current value.Vars, names iter.Seq[string]) {
	for name := range names {
		if _, known := former[name]; !known {
			former[name] = current[name]
		}
	}
}

// Apply puts it all back.
func (u *Undo) Apply() {
	for h, former := range u.hosts {
		h.mu.Lock()
		restore(h.set, former.set)
		restore(h.included, former.included)
		h.facts = former.facts
		h.mu.Unlock()
	}
	u.hosts = nil
}

func restore(current, former value.Vars) {
	for name, node := range former {
		if node == nil {
			delete(current, name)
		} else {
			current[name] = node
		}
	}
}
