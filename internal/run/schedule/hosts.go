package schedule

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

// hostState is how a host is doing.
type hostState struct {
	*vars.Host
	// whole is set in a step of a parallel block, and is the state of the host outside that step.
	whole *hostState
	// failed is set from a failure until its rescue, and cleared for the length of always.
	failed      bool
	unreachable bool
	// lost is set for good by a failure that nothing rescues. Other hosts read it.
	lost atomic.Bool

	// due holds each notified handler, with the handlers that led to its notification.
	due map[*playbook.Step][]*playbook.Step
	// causes is the handler that is running, and those that led to it.
	causes []*playbook.Step
	// topics holds what tasks in YAML have notified since the last flush, with the handlers that answered at the time.
	topics map[string][]*playbook.Step

	// ended is set by a meta step for the rest of the batch, and leaving for the rest of that role.
	ended   atomic.Bool
	leaving *playbook.Role
	// forgiven says that clear_host_errors has let a failed host into the plays that follow.
	forgiven atomic.Bool
	// droppedAt is where the host was found unreachable. skipsUpTo is that step while the host is on its way back there.
	droppedAt, skipsUpTo *playbook.Step
	// roles holds, by their Identity, the roles of this play of which a task has run. The value is true once the role has ended.
	roles map[string]bool
}

func (s *Scheduler) host(name string) *hostState {
	if s.hosts[name] == nil {
		s.hosts[name] = &hostState{Host: s.Vars.Host(name)}
	}
	return s.hosts[name]
}

func (h *hostState) isOut() bool { return h.failed || h.unreachable }

// where returns the hosts that pass a test, and leaves the given list as it is.
func where(hosts []*hostState, test func(*hostState) bool) []*hostState {
	fails := func(h *hostState) bool { return !test(h) }
	if !slices.ContainsFunc(hosts, fails) {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), fails)
}

func active(hosts []*hostState) []*hostState {
	return where(hosts, func(h *hostState) bool { return !h.isOut() })
}

// running leaves out the hosts that a meta step has stopped, too.
func running(hosts []*hostState) []*hostState {
	return where(hosts, func(h *hostState) bool { return !h.isOut() && !h.ended.Load() && h.leaving == nil })
}

func setFailed(hosts []*hostState, failed bool) {
	for _, h := range hosts {
		h.failed = failed
	}
}

// nameList is the names of the hosts that are not lost. It is worked out once for all hosts that ask, until one more is lost.
type nameList struct {
	mu     sync.Mutex
	losses int64
	names  value.Value
}

func (l *nameList) get(hosts []*hostState, losses int64) value.Value {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.names.IsNull() || l.losses != losses {
		l.names, l.losses = names(where(hosts, func(h *hostState) bool { return !h.lost.Load() && !h.ended.Load() })), losses
	}
	return l.names
}

func names(hosts []*hostState) value.Value {
	items := make([]value.Value, len(hosts))
	for i, h := range hosts {
		items[i] = value.String(h.Name)
	}
	return value.List(items...)
}
