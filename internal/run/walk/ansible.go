package walk

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// A playbook in YAML works as it is, so a mistake refuses it only where the run is sure to fail on it.
// What runner cannot do refuses it wherever the run may come.

// ansibleFindings is what the walk keeps for steps in YAML.
type ansibleFindings struct {
	hosts map[*vars.Host]*hostNotes
	// blocked holds what is unsupported and some host may come to, by their text. Those that facts may yet rule out are warnings.
	blocked     map[string]*source.Problem
	blockedList source.Problems
	// wroteHere says that a task may have changed the control machine.
	wroteHere atomic.Bool
	// unseen says that an include names steps that could not be found, and allOpen that the inventory may have changed.
	unseen, allOpen bool
}

type hostNotes struct {
	// open says that the host may have variables that the walk does not know of, or may have failed.
	open bool
	// guarded says that a task has come before that stops the host on purpose, if facts or results say so.
	guarded bool
	// lacksFacts says that facts were needed, and not known.
	lacksFacts bool
	// repeats counts how often the host has taken each entry of a role's dependencies again.
	repeats map[dependency]int
}

func (j *job) notes() *hostNotes { return j.walker.notesOf(j.Host) }

func (w *Walker) notesOf(h *vars.Host) *hostNotes {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hosts == nil {
		w.hosts = map[*vars.Host]*hostNotes{}
	}
	if w.hosts[h] == nil {
		w.hosts[h] = &hostNotes{}
	}
	return w.hosts[h]
}

func (j *job) facts(h *vars.Host) (value.Value, error) {
	facts := value.Unknown()
	if j.walker.Facts != nil {
		facts = j.walker.realFacts(schedule.Job{Step: j.Step, Host: h, Batch: j.Batch})
	}
	if !facts.IsKnown() {
		j.notes().lacksFacts = true
	}
	return facts, nil
}

// Volatile notes that a value comes from a file or from chance.
func (j *job) Volatile() { j.volatile = true }

// CannotRun notes a plug-in that is missing, even where its error would not come through.
func (j *job) CannotRun(problems source.Problems) {
	if j.isLenient() && !j.skipsEveryItem() {
		j.report(problems)
	}
}

// skipsEveryItem reports whether the job is a loop whose condition is false whatever its items are.
func (j *job) skipsEveryItem() bool {
	if j.Step.Task == nil || j.Step.Loop == nil || j.asksCondition {
		return false
	}
	j.asksCondition = true
	defer func() { j.asksCondition = false }()
	yes, err := j.task.Item(value.Unknown()).When()
	return !yes && err == nil
}

// mayDiffer says that the job has read something on the control machine that an earlier task may have changed.
func (j *job) mayDiffer() bool { return j.isLenient() && j.volatile && j.walker.wroteHere.Load() }

// when is Task.When. In YAML, a condition that fails or may come out otherwise is unknown, so that the step is still walked.
func (j *job) when(item *task.Task) (bool, error) {
	yes, err := item.When()
	if j.isLenient() && (err != nil || j.mayDiffer()) {
		j.report(err)
		return false, value.ErrUnknown
	}
	return yes, err
}

func (j *job) findHandlers(item *task.Task) {
	topics, err := item.Topics()
	j.report(err)
	for _, topic := range topics {
		found := playbook.Notified(j.Batch.Handlers(), topic)
		if len(found) == 0 && !j.walker.book.MayLackHandlers && !j.notes().open {
			j.report(playbook.UnknownHandler(j.Batch.Handlers(), topic, j.Step.NotifyWhere))
		}
		j.handlers = append(j.handlers, found...)
	}
}

// noteEffects follows what a task may do to the things that later ones read.
func (j *job) noteEffects(ctx context.Context, item *task.Task, call *module.Call, errArgs error) {
	m := j.Step.Module
	if m.Offline {
		return
	}
	j.noteGuard(ctx, item, call, errArgs)
	if m.OnlyTells {
		return
	}
	item.ExpectFacts()
	if m.ReturnsFacts && m.OpenResults {
		j.notes().open = true
	}
	if wrote := &j.walker.wroteHere; !wrote.Load() && (m.WritesHere || call.Env.IsLocal() || errArgs != nil) {
		wrote.Store(true)
	}
}

// noteGuard finds a task that stops its host on purpose, or may.
func (j *job) noteGuard(ctx context.Context, item *task.Task, call *module.Call, errArgs error) {
	s := j.Step
	isGuard := s.Module.Guards || s.FailedWhen != nil || s.Until != nil
	if !isGuard || !j.isLenient() || j.outlivesFailure() {
		return
	}
	switch {
	case s.FailedWhen != nil:
		fails, err := item.FlagAfter(&task.Outcome{Unpredictable: true}, s.FailedWhen, false)
		j.mayStopHost = j.mayStopHost || fails || err != nil
	case s.Until != nil:
		j.mayStopHost = true
	case errArgs != nil:
	case !call.Args.AreKnown():
		j.mayStopHost = true
	default:
		plan, _ := s.Module.Plan(ctx, call)
		j.mayStopHost = j.mayStopHost || plan.Failed
		j.notes().open = j.notes().open || plan.Failed && !j.uncertain
	}
}

func (j *job) outlivesFailure() bool {
	if j.Step.Task == nil || j.Rescuable {
		return j.Rescuable
	}
	ignored, err := j.task.Flag(j.Step.IgnoreErrors, false)
	return ignored || err != nil
}

func (j *job) expectsFailure() bool {
	return j.outlivesFailure() || j.Step.Task != nil && j.Step.FailedWhen != nil
}

// reportLeniently makes a mistake a warning unless the run is sure to fail on it.
func (j *job) reportLeniently(where source.Position, err error) {
	open := j.notes().open || j.walker.allOpen
	for _, p := range source.At(where, err) {
		unsure := j.uncertain || open || isGuessed(err) || errors.As(p, new(value.Uncertain)) || isOutOfReach(p)
		if errors.Is(p, errors.ErrUnsupported) {
			j.walker.block(p, unsure && j.notes().lacksFacts)
			continue
		}
		if j.mayPassInRun(p, open) || j.expectsFailure() {
			continue
		}
		found := *p
		found.Warning = unsure || j.notes().guarded && mayBePlaceholder(p)
		j.walker.add(where, &found, unsure)
	}
}

// mayBePlaceholder is true for what a sample's stand-in leads to: a file that is not there, or a value with too few parts.
func mayBePlaceholder(err error) bool {
	undefined, isUndefined := errors.AsType[*value.Undefined](err)
	return errors.Is(err, fs.ErrNotExist) || isUndefined && undefined.PastEnd
}

// isOutOfReach is true for a server that does not answer now. It may later, and an earlier task may even start it.
func isOutOfReach(err error) bool { return errors.As(err, new(*net.OpError)) }

// mayPassInRun reports whether a problem may come only from what the walk cannot see: a variable or a file that the run makes.
func (j *job) mayPassInRun(p *source.Problem, mayHaveMoreVariables bool) bool {
	undefined, isUndefined := errors.AsType[*value.Undefined](p)
	if errors.Is(p, value.ErrUnknown) || isUndefined && mayHaveMoreVariables {
		return true
	}
	if !j.walker.wroteHere.Load() {
		return false
	}
	lacksVariable := isUndefined && undefined.Variable != ""
	return errors.Is(p, fs.ErrNotExist) || j.volatile && !lacksVariable
}

func (w *Walker) block(p *source.Problem, dependsOnFacts bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.blocked == nil {
		w.blocked = map[string]*source.Problem{}
	}
	if known := w.blocked[p.Error()]; known != nil {
		known.Warning = known.Warning && dependsOnFacts
		return
	}
	found := *p
	found.Warning = dependsOnFacts
	w.blocked[p.Error()], w.blockedList = &found, append(w.blockedList, &found)
}

// Blocked lists what cannot run, and that some host may come to.
func (w *Walker) Blocked() (problems source.Problems) {
	for _, p := range w.blockedList {
		if p.Warning {
			p = withNote(p, "Whether a host comes to this depends on its facts. A run reads those first, and is refused if one does.")
		}
		problems = append(problems, p)
	}
	return problems
}

func withNote(p *source.Problem, note string) *source.Problem {
	noted := *p
	noted.Detail, noted.Warning = strings.TrimSpace(p.Detail+" "+note), true
	return &noted
}

// Unreached lists, as warnings, what cannot run in the steps that no host comes to.
func (w *Walker) Unreached() (problems source.Problems) {
	note := func(s *playbook.Step) {
		for _, p := range s.Unsupported {
			if w.blocked[p.Error()] == nil {
				problems = append(problems, withNote(p, "As far as shows before a run, no host comes to this."))
			}
		}
	}
	w.book.WalkAll(note)
	for _, included := range w.book.ReadLater {
		for _, root := range slices.Concat(included.Steps, included.Handlers) {
			root.Walk(note)
		}
	}
	return problems.Unique()
}

// NeedsFacts reports whether the hosts' facts would tell more of whether the run comes to something that cannot run.
func (w *Walker) NeedsFacts() bool {
	anyOpen, anyLacks := w.tasks.Vars.GroupsUnknown(), false
	for _, notes := range w.hosts {
		anyOpen, anyLacks = anyOpen || notes.open, anyLacks || notes.lacksFacts
	}
	inDoubt := slices.ContainsFunc(w.blockedList, func(p *source.Problem) bool { return p.Warning })
	return anyLacks && (inDoubt || w.unseen || anyOpen && len(w.Unreached()) > 0)
}
