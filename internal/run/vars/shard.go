package vars

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/source"
)

// Sharding watches for variables whose value would depend on the hosts of other shards.
type Sharding struct {
	// Runtime holds the names that register and set_fact give values to.
	Runtime map[string]bool
	// Refuse hears why a variable cannot be read, and returns the error for it. It is called by many hosts at a time.
	Refuse func(where source.Position, why string) error
}

// IsPlayHosts reports whether a variable lists the hosts of a play.
func IsPlayHosts(name string) bool {
	return slices.Contains([]string{"ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts"}, name)
}

// IsFact reports whether a variable holds what gathering facts finds.
func IsFact(name string) bool {
	fact, prefixed := strings.CutPrefix(name, "ansible_")
	return prefixed && (fact == "facts" || host.IsFact(fact))
}

// checkShard is an error if a shard cannot tell what a variable would be in the whole run.
func (r *Resolver) checkShard(name string) error {
	sharding := r.Host.store.inputs.Sharding
	if sharding == nil || r.Play == nil {
		return nil
	}
	where := r.Play.Where
	if r.Step != nil {
		where = r.Step.Where
	}
	switch {
	case r.Step != nil && IsPlayHosts(name):
		return sharding.Refuse(where, name+" would list only those")
	case !r.other:
		return nil
	case sharding.Runtime[name] || r.Host.hasFromTask(name):
		return sharding.Refuse(where, fmt.Sprintf("it reads %s, another host's result, through hostvars", name))
	case IsFact(name) && r.gathersAtStart():
		// HCL asks any host for its facts, whichever shard it is in.
		return sharding.Refuse(where, fmt.Sprintf("it reads %s, another host's fact, through hostvars", name))
	}
	return nil
}

// hasFromTask reports whether a task has given the host a variable or a fact, or may have.
func (h *Host) hasFromTask(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	hasReturned := len(h.facts.returned) > 0 || h.facts.pending
	mayBeReturned := hasReturned && (name == "ansible_facts" || isReturned(name))
	return mayBeReturned || h.set[name] != nil || h.included[name] != nil || h.facts.returned[name] != nil
}
