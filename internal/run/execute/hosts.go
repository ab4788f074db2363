package execute

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

// hostState is a host's connection and facts, which all hosts that delegate to it share, and its own notifications.
type hostState struct {
	mu      sync.Mutex
	machine *host.Machine
	// routes holds that connection, and those of the tasks that reach the host in another way.
	routes map[transport.Target]*host.Machine
	// address is equal for two inventory names that are known to be one machine.
	address string

	facts factState
	// unreachable is the error of facts that could not be gathered, which try() must not hide.
	unreachable atomic.Pointer[error]

	// notesMu guards handlers among the tasks of a parallel block. Handlers themselves run one at a time.
	notesMu  sync.Mutex
	handlers handlerState
	// window is how many tasks to look ahead; it shrinks while the host keeps changing.
	window atomic.Int64
	// isChanging says that the last task on the host had something to do, and isWriting that it changed files.
	isChanging, isWriting atomic.Bool
}

func (e *Executor) stateOf(h *vars.Host) *hostState {
	state, _ := e.hosts.Get(h, func() (*hostState, error) {
		state := &hostState{}
		state.window.Store(maxWindow)
		return state, nil
	})
	return state
}

// machineOf sets up the connection of a task's host. Nothing is dialled before its first use.
func (e *Executor) machineOf(t *task.Task) (*host.Machine, error) {
	state := e.stateOf(t.Host)
	state.mu.Lock()
	defer state.mu.Unlock()
	isUsual := !t.MayReachOtherwise()
	if state.machine != nil && isUsual {
		return state.machine, nil
	}
	target, err := t.WithFacts(nil).Target()
	if errors.Is(err, value.ErrUnknown) {
		return nil, fmt.Errorf("the connection variables of %s depend on its own facts, or on a result that a check does not have", t.Host.Name)
	}
	if err != nil {
		return nil, err
	}
	if state.routes == nil {
		state.routes = map[transport.Target]*host.Machine{}
		state.address = fmt.Sprint(target.Address, ":", target.Port)
	}
	if state.routes[target] == nil {
		state.routes[target] = e.newMachine(target)
	}
	if isUsual {
		state.machine = state.routes[target]
	}
	return state.routes[target], nil
}

func (e *Executor) newMachine(target transport.Target) *host.Machine {
	machine := host.New(e.Dialer.Conn(target), &e.clock)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.connected = append(e.connected, machine)
	return machine
}

// session is a task's use of the host that it runs on, as the user that it becomes.
func (j *job) session(t, delegate *task.Task) (*host.Session, error) {
	machine, errMachine := j.executor.machineOf(delegate)
	become, errBecome := t.Become(delegate)
	return &host.Session{Machine: machine, Become: become}, cmp.Or(errMachine, errBecome)
}
