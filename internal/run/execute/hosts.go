package execute

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/playbook"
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

	factsMu sync.Mutex
	facts   *host.Facts
	// The facts were last found good in factsPlay, and were gathered when the clock stood at factsTick.
	factsPlay *playbook.Play
	factsTick int64
	// unreachable is the error of facts that could not be gathered, which try() must not hide.
	unreachable atomic.Pointer[error]

	// These belong to the host's own tasks, which run one at a time.
	handlers handlerState
	// window is how many tasks to look ahead; it shrinks while the host keeps changing.
	window int
}

func (e *Executor) stateOf(h *vars.Host) *hostState {
	state, _ := e.hosts.Get(h, func() (*hostState, error) { return &hostState{window: maxWindow}, nil })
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
	} else if err != nil {
		return nil, err
	}
	if state.routes == nil {
		state.routes, state.address = map[transport.Target]*host.Machine{}, fmt.Sprint(target.Address, ":", target.Port)
	}
	if state.routes[target] == nil {
		state.routes[target] = host.New(e.Dialer.Conn(target), &e.clock)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.connected = append(e.connected, state.routes[target])
	}
	if isUsual {
		state.machine = state.routes[target]
	}
	return state.routes[target], nil
}

// session is a task's use of the host that it runs on, as the user that it becomes.
func (j *job) session(t, delegate *task.Task) (*host.Session, error) {
	machine, errMachine := j.executor.machineOf(delegate)
	become, errBecome := t.Become(delegate)
	return &host.Session{Machine: machine, Become: become}, cmp.Or(errMachine, errBecome)
}

// gatherFacts asks a host for its facts on first use, and again in a later play if anything has changed since.
func (j *job) gatherFacts(h *vars.Host) (value.Value, error) {
	state := j.executor.stateOf(h)
	state.factsMu.Lock()
	defer state.factsMu.Unlock()
	// As with Ansible's gathering, a play renews only the facts of its own hosts.
	if !j.factsHold(state) && (h == j.Host || state.facts == nil) {
		facts := &host.Facts{}
		facts.Python, _ = j.taskOf(h, j.Batch.Play.Step, nil).Setting("ansible_python_interpreter") // It may itself depend on a fact.
		state.facts, state.factsPlay, state.factsTick = nil, j.Batch.Play, j.executor.clock.Now()
		if err := facts.GatherBasics(j.askForFacts(h)); err != nil {
			return value.Null(), err
		}
		state.facts = facts
	}
	return state.facts.Map(j.askForFacts(h)), nil
}

// askForFacts looks as the play's user, whichever task asks first.
func (j *job) askForFacts(h *vars.Host) host.Ask {
	return func(probe transport.Probe) (found transport.Finding, err error) {
		if h != j.Host {
			j.expectToAskAll(probe)
		}
		found, err = j.lookAt(h, probe)
		if err != nil && h != j.Host {
			return found, fmt.Errorf("cannot gather the facts of %s: %s", h.Name, err.Error())
		} else if transport.IsUnreachable(err) {
			j.executor.stateOf(h).unreachable.Store(&err)
		}
		return found, err
	}
}

func (j *job) lookAt(h *vars.Host, probe transport.Probe) (transport.Finding, error) {
	t := j.taskOf(h, j.Batch.Play.Step, nil)
	session, err := j.session(t, t)
	if err != nil {
		return transport.Finding{}, err
	}
	return session.Look(j.ctx, probe)
}

// factsHold needs the lock.
func (j *job) factsHold(state *hostState) bool {
	if state.factsTick == j.executor.clock.Now() {
		state.factsPlay = j.Batch.Play
	}
	return state.facts != nil && state.factsPlay == j.Batch.Play
}

// knownFacts is gatherFacts for looking ahead, which must not connect.
func (j *job) knownFacts(h *vars.Host) (value.Value, error) {
	state := j.executor.stateOf(h)
	state.factsMu.Lock()
	defer state.factsMu.Unlock()
	if !j.factsHold(state) {
		return value.Unknown(), nil
	}
	return state.facts.Map(nil), nil
}

func (s *hostState) forgetFacts() {
	s.factsMu.Lock()
	defer s.factsMu.Unlock()
	s.facts = nil
}

func (s *hostState) takeUnreachable() error {
	if err := s.unreachable.Swap(nil); err != nil {
		return *err
	}
	return nil
}
