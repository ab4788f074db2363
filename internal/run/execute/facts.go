package execute

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

// factState is what has been gathered of one host.
type factState struct {
	mu sync.Mutex
	// atStart is what the last play that gathers at its start has found. It never changes.
	atStart *gathering
	// onUse is gathered on first use. It holds for onUsePlay, and for later plays as long as nothing is changed.
	onUse     *host.Facts
	onUsePlay *playbook.Play
	onUseTick int64
}

// gathering is the facts of a play's start, and how to ask for more as that play has.
type gathering struct {
	facts   *host.Facts
	session *host.Session
	tick    int64
}

// gatherForPlay stands in for the module of a play's Gathering. It leaves out the facts that nothing can read.
func (a *attempt) gatherForPlay(ctx context.Context, _ *module.Call) (module.Plan, error) {
	j := a.job
	facts := &host.Facts{Python: j.pythonOf(j.Host), Environment: a.session.Env}
	session := a.session.As(a.session.Become)
	tick := j.executor.clock.Now()
	if err := facts.Gather(host.AskAfresh(ctx, session), j.executor.FactsRead()); err != nil {
		return module.Plan{}, err
	}
	state := &j.state.facts
	state.mu.Lock()
	defer state.mu.Unlock()
	state.atStart = &gathering{facts, session.As(session.Become), tick}
	j.Host.GatherFacts()
	return module.Plan{}, nil
}

// pythonOf is "" also where the interpreter itself depends on a fact.
func (j *job) pythonOf(h *vars.Host) string {
	python, _ := j.taskOf(h, j.Batch.Play.Step, nil).Setting("ansible_python_interpreter")
	return python
}

// facts gives a host's facts as the job's play sees them.
func (j *job) facts(h *vars.Host) (value.Value, error) {
	state := &j.executor.stateOf(h).facts
	state.mu.Lock()
	defer state.mu.Unlock()
	if j.seesFactsOfStart(state) {
		return state.atStart.facts.Map(j.askLate(state.atStart)), nil
	}
	// As with Ansible's gathering, a play renews only the facts of its own hosts.
	if !j.onUseHolds(state) && (h == j.Host || state.onUsePlay == nil) {
		if err := j.gatherOnUse(h, state); err != nil {
			return value.Null(), err
		}
	}
	return state.onUse.Map(j.askForFacts(h)), nil
}

// knownFacts is facts for looking ahead, which must not connect.
func (j *job) knownFacts(h *vars.Host) (value.Value, error) {
	state := &j.executor.stateOf(h).facts
	state.mu.Lock()
	defer state.mu.Unlock()
	if j.seesFactsOfStart(state) {
		return state.atStart.facts.Map(nil), nil
	}
	if !j.onUseHolds(state) {
		return value.Unknown(), nil
	}
	return state.onUse.Map(nil), nil
}

func (j *job) seesFactsOfStart(state *factState) bool {
	return state.atStart != nil && j.Batch.Play.Dialect.Facts.AtPlayStart
}

func (j *job) onUseHolds(state *factState) bool {
	if state.onUsePlay == nil {
		return false
	}
	if state.onUseTick == j.executor.clock.Now() {
		state.onUsePlay = j.Batch.Play
	}
	// A play that gathers at its start or not at all never renews them.
	return state.onUsePlay == j.Batch.Play || j.Batch.Play.Dialect.Facts.AtPlayStart
}

func (j *job) gatherOnUse(h *vars.Host, state *factState) error {
	facts := &host.Facts{}
	if state.onUse != nil {
		facts = state.onUse.Renewed()
	}
	facts.Python = j.pythonOf(h)
	tick := j.executor.clock.Now()
	if err := facts.Gather(j.askForFacts(h), nil); err != nil {
		return err
	}
	state.onUse, state.onUsePlay, state.onUseTick = facts, j.Batch.Play, tick
	return nil
}

var errFactsTooLate = errors.New("this fact was not gathered at the play's start, since no file of the project names it, " +
	"and hosts have changed since. Give the play gather_subset: all")

// askLate is for a fact that only a file from elsewhere reads. Its answer is still that of the play's start if nothing was changed.
func (j *job) askLate(start *gathering) host.Ask {
	return func(probe transport.Probe) (transport.Finding, error) {
		if start.tick != j.executor.clock.Now() {
			return transport.Finding{}, errFactsTooLate
		}
		return start.session.As(start.session.Become).Look(j.ctx, probe)
	}
}

// outdate has the facts that are gathered on use gathered anew.
func (s *factState) outdate() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onUsePlay = nil
}

func (s *factState) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.atStart, s.onUse, s.onUsePlay = nil, nil, nil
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
		}
		if transport.IsUnreachable(err) {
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

func (s *hostState) takeUnreachable() error {
	if err := s.unreachable.Swap(nil); err != nil {
		return *err
	}
	return nil
}
