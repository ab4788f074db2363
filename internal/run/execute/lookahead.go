package execute

import (
	"cmp"
	"slices"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

const (
	maxWindow = 63
	// itemsPerTask is how many items of a loop count as one task of the window.
	itemsPerTask   = 3
	maxAheadProbes = 640
)

// lookAhead is how far one task has looked ahead. Nothing is looked at twice, so that a loop's cost is linear
// even where every guess is wrong.
type lookAhead struct {
	// items follows the current item of the loop. Of those, the last unseen have not been looked at.
	items   []value.Value
	unseen  int
	started bool
	done    bool
}

// next returns up to most of the items that follow. It is false while those that were looked at last time are not used up.
func (l *lookAhead) next(most int) (items []value.Value, ok bool) {
	if l.done || l.started && len(l.items) >= l.unseen {
		return nil, false
	}
	items = l.items[:min(most, len(l.items))]
	l.started, l.unseen = true, len(l.items)-len(items)
	l.done = l.unseen == 0
	return items, true
}

func (a *attempt) widenWindow() {
	window := &a.job.state.window
	window.Store(min(2*window.Load()+1, maxWindow))
}

// fitWindow comes before a change. Looking far ahead pays only while the answers outlast the changes, and get used.
func (a *attempt) fitWindow(plan module.Plan) {
	a.job.state.isChanging.Store(true)
	a.job.state.isWriting.Store(len(plan.Files) > 0)
	window := &a.job.state.window
	switch {
	case plan.Act != nil || !a.session.KeepsEarlyAnswers(plan.Files):
		window.Store(0)
	case a.session.HasAsked():
		window.Store(window.Load() / 2)
	default:
		a.widenWindow()
	}
}

// probes lists what this task will look at and, as far as can be told now, what the items and tasks after it will.
// A wrong guess costs only the look: findings are keyed by their probe, and dropped when what they rest on changes.
func (a *attempt) probes() []module.Probe {
	j := a.job
	g := guess{job: j, user: a.session.Become.User}
	if declared := j.Step.Module.Probes; declared != nil {
		g.probes = declared(a.call)
	}
	own := len(g.probes)
	if !j.executor.NoLookAhead && j.Step.DelegateTo == nil {
		g.addWhatFollows()
	}
	if j.state.isChanging.Load() && j.state.window.Load() > 1 {
		return withoutShortLived(g.probes, own)
	}
	return g.probes
}

// withoutShortLived leaves out, after the task's own probes, those that its change would outdate: any query, and all about its own files.
func withoutShortLived(probes []module.Probe, own int) []module.Probe {
	later := slices.DeleteFunc(probes[own:], func(p module.Probe) bool {
		return p.Kind == transport.QueryProbe || slices.Contains(probes[:own], module.Stat(p.Subject))
	})
	return probes[:own+len(later)]
}

func (g *guess) addWhatFollows() {
	j := g.job
	// Even after a change the next task is looked at, which costs the host little and may save a round trip.
	window := max(int(j.state.window.Load()), 1)
	items, ok := j.ahead.next(window * itemsPerTask)
	if !ok {
		return
	}
	current := j.executor.Tasks.At(vars.Resolver{
		Host: j.Host, Step: j.Step, Play: j.Batch.Play, PlayHosts: j.Batch, Facts: j.knownFacts, Offline: true,
	})
	if !g.addItems(current, items) || !j.ahead.done {
		return
	}
	s := j.Step.Next
	for ; s != nil && window > 0 && len(g.probes) < maxAheadProbes; window-- {
		s, ok = g.addStep(current.Sibling(s), window*itemsPerTask)
		if !ok {
			return
		}
	}
	if s == nil {
		g.addNotes()
	}
}

// addNotes asks for what the flush at the play's end will.
func (g *guess) addNotes() {
	if !g.job.state.notesMu.TryLock() {
		return
	}
	defer g.job.state.notesMu.Unlock()
	dir := g.job.state.handlers.dirs[g.job.Host]
	if dir != nil && len(g.job.Batch.Handlers()) > 0 && g.user == "" {
		g.probes = append(g.probes, module.List(dir.path))
	}
}

// guess collects the probes of what is to come, for one user. Its methods report whether looking further is of any use.
type guess struct {
	job    *job
	user   string
	probes []module.Probe
}

// addStep also returns the step that comes next.
func (g *guess) addStep(t *task.Task, mostItems int) (*playbook.Step, bool) {
	s, e := t.Step, g.job.executor
	if s.Kind == playbook.FlushStep || !s.Selected(e.Tags, e.SkipTags) || isInSkipped(t) {
		return s.Next, true
	}
	if s.Kind == playbook.IncludeStep {
		return g.enter(t)
	}
	if s.Loop == nil {
		return s.Next, g.add(t)
	}
	items, _ := t.Items()
	return s.Next, g.addItems(t, items[:min(len(items), mostItems)]) && len(items) <= mostItems
}

// isInSkipped is for HCL. In YAML, a task has the conditions of all that is around it.
func isInSkipped(t *task.Task) bool {
	for around := t.Step.Parent; around != nil && !t.Step.Dialect.Roles.Inline; around = around.Parent {
		if around.Kind != playbook.BlockStep {
			if yes, err := t.Sibling(around).When(); !yes && err == nil {
				return true
			}
		}
	}
	return false
}

// enter goes into what an include names, if the walk has read that already.
func (g *guess) enter(t *task.Task) (*playbook.Step, bool) {
	s := t.Step
	if yes, _ := t.When(); !yes {
		return s.Next, true
	}
	inclusion, err := t.Inclusion()
	if err != nil || s.Loop != nil {
		return nil, false
	}
	included := s.Include.Loaded(inclusion.Target)
	if included == nil {
		return nil, false
	}
	return cmp.Or(included.First, s.Next), true
}

func (g *guess) addItems(t *task.Task, items []value.Value) bool {
	for _, item := range items {
		if !g.add(t.Item(item)) {
			return false
		}
	}
	return true
}

func (g *guess) add(t *task.Task) bool {
	if yes, _ := t.When(); !yes {
		return true
	}
	if t.Step.Module.Probes == nil {
		return false
	}
	become, errBecome := t.Become(t)
	args, err := t.Args()
	if err != nil || errBecome != nil || become.User != g.user || t.Step.DelegateTo != nil || !args.AreKnown() {
		return true
	}
	more := t.Step.Module.Probes(t.Call(args, t, &moduleRun{job: g.job, item: t}))
	g.probes = append(g.probes, more...)
	return more != nil
}
