// Package walk is the pass before the run, which finds mistakes and makes the preview. It is the other implementation
// of schedule's interfaces: it has no connection, so facts and results are unknown values, and nothing ever fails.
package walk

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Walker walks one playbook. It takes one job at a time, except where InOrder allows more.
type Walker struct {
	// Facts is set for a second walk, of which only Blocked counts. It gives the facts of a job's host, which may be unknown.
	Facts func(schedule.Job) value.Value

	book  *playbook.Playbook
	tasks *task.Evaluator
	// inShard is nil without --shard.
	inShard  func(host string) bool
	sharding sharding

	findings
	preview inspect.Preview
	// visits holds the roles and phases that a host has entered, and notified the handlers that it may run.
	visits   map[stepOnHost]visit
	notified map[stepOnHost]bool
	// checkedHosts and checkedGroups hold what checkHost has seen.
	checkedHosts  map[*vars.Host]bool
	checkedGroups map[string]bool
	ansibleFindings
	read              nameSet
	possibleTemplates once.Map[*playbook.Step, source.Problems]
	askedForFacts     once.Map[*schedule.Batch, struct{}]
	// prepared holds the steps that prepareFollowing has come to.
	prepared sync.Map
}

type stepOnHost struct {
	step *playbook.Step
	host *vars.Host
}

// New returns a walker for a playbook. inShard is nil unless the run is one shard of several.
func New(book *playbook.Playbook, tasks *task.Evaluator, inShard func(host string) bool) *Walker {
	w := &Walker{
		book: book, tasks: tasks, inShard: inShard, preview: inspect.Preview{Images: map[string]string{}},
		visits: map[stepOnHost]visit{}, notified: map[stepOnHost]bool{}, checkedHosts: map[*vars.Host]bool{}, checkedGroups: map[string]bool{},
	}
	w.isDefined = definedNames(book, tasks.Vars.Inventory())
	return w
}

// Result is what the walk has found.
func (w *Walker) Result() (*inspect.Preview, source.Problems) {
	w.sortFoundInParallel()
	// A pattern that matches nothing is a mistake only if no play has a host.
	for _, p := range w.unmatched {
		p.Warning = w.anyHosts && !w.book.PatternsMustMatch
	}
	store := w.tasks.Vars
	problems := slices.Concat(w.problems, w.unmatched, store.Inventory().CheckGroupVars(store.GroupsUnknown()))
	return &w.preview, problems
}

// Planned makes each play one linear batch, and notes the patterns that match nothing.
func (w *Walker) Planned(plan *schedule.Plan) {
	plan.Serial, plan.Free = nil, false
	pending := w.tasks.Vars.GroupsUnknown()
	w.anyHosts = w.anyHosts || len(plan.Matched) > 0 || pending
	if pending && !w.book.PatternsMustMatch || len(plan.Unmatched) == 0 {
		return
	}
	summary := fmt.Sprintf("The pattern %q matches no host", plan.Pattern)
	if len(plan.Matched) > 0 {
		summary = fmt.Sprintf("%q in the pattern matches no host", plan.Unmatched[0])
	}
	w.unmatched = append(w.unmatched, source.Warnf(plan.Play.Hosts.Where(), summary, "%s", w.tasks.Vars.Inventory().Suggest(plan.Unmatched)))
}

// BatchStarted adds a play to the preview, and checks the hosts that it is the first to have.
func (w *Walker) BatchStarted(batch *schedule.Batch) {
	preview := inspect.Play{Name: batch.Play.Name}
	for _, name := range batch.BatchHosts().Texts() {
		if w.inShard == nil || w.inShard(name) {
			preview.Hosts = append(preview.Hosts, name)
		}
		if host := w.tasks.Vars.Host(name); !w.checkedHosts[host] {
			w.checkedHosts[host] = true
			w.checkHost(w.start(schedule.Job{Step: batch.Play.Step, Host: host, Batch: batch}))
		}
	}
	w.preview.Plays = append(w.preview.Plays, preview)
}

// checkHost checks the playbook's own variables, those that every role obeys, and those of the connection.
func (w *Walker) checkHost(j *job) {
	// Hosts with the same groups and none of these variables of their own need checking only once.
	entry := j.Host.Entry()
	own := slices.ContainsFunc(entry.HostLayers, func(layer value.Vars) bool {
		for name := range layer {
			if name != "ansible_host" && (strings.HasPrefix(name, "ansible_") || w.book.Common.ByName[name] != nil) {
				return true
			}
		}
		return layer["ansible_host"] != nil && layer["ansible_host"].Form != value.LiteralForm
	})
	if groups := strings.Join(entry.Groups, " "); own || !w.checkedGroups[groups] {
		w.checkedGroups[groups] = !own || w.checkedGroups[groups]
		j.validate(w.book.Common)
		_, err := j.task.Target()
		w.add(source.Position{}, err, true)
	}
	j.validate(w.book.Variables)
}

// TaskStarted has nothing to do.
func (*Walker) TaskStarted(*schedule.Batch, *playbook.Step, int) {}

// Say keeps quiet: the run will say it.
func (*Walker) Say(event.Kind, string) {}

// Fail notes a mistake, and lets the walk go on.
func (w *Walker) Fail(scheduled schedule.Job, err error) schedule.Result {
	w.noteFailure(scheduled.Step)
	w.start(scheduled).report(err)
	return schedule.Result{}
}

// NeedsRescue is always true, since any host may fail.
func (*Walker) NeedsRescue(bool) bool { return true }

// job is a schedule.Job that is being walked. It implements vars.Observer and module.Run.
type job struct {
	schedule.Job
	walker *Walker
	task   *task.Task
	visit
	// volatile says that a value was read that may be another in the real run. ranSurely, that an item will run there.
	volatile, ranSurely bool
	// mayStopHost says that an item is a guard that may fail.
	mayStopHost bool
	// asksCondition keeps skipsEveryItem from calling itself, through a condition that needs a plug-in.
	asksCondition bool
	// handlers is what a task in YAML notifies.
	handlers []*playbook.Step
}

// visit is what is known of whether the real run comes to a step.
type visit struct {
	// uncertain says that it may not. quiet says that it will not, and that the step is walked only for what
	// its module learns: the clusters of a role that is to be removed, or the objects of a handler that nothing notifies.
	uncertain, quiet bool
	role             *module.Role
}

func (w *Walker) start(scheduled schedule.Job) *job {
	j := &job{Job: scheduled, walker: w, visit: visit{uncertain: scheduled.InRescue}}
	j.noteSharding()
	play := j.Batch.Play
	j.task = w.tasks.At(vars.Resolver{Host: j.Host, Step: j.Step, Play: play, PlayHosts: j.Batch, Observer: j, Offline: true, Facts: j.facts})
	j.uncertain = j.uncertain || j.isLenient() && (j.Rescuable || j.Step.IsHandler())
	for s := j.Step; s != nil && len(w.visits) > 0; s = s.Parent {
		around := w.visits[stepOnHost{s, j.Host}]
		j.uncertain, j.quiet = j.uncertain || around.uncertain, j.quiet || around.quiet
		if j.Step.Role != nil && s == j.Step.Role.Step {
			j.role = around.role
		}
	}
	return j
}

// isLenient says that a mistake refuses the step only where the run is sure to fail on it.
func (j *job) isLenient() bool { return j.Step.Dialect.Walk.OnlySureFailures }

func (j *job) report(err error) {
	where := j.Step.Where
	if j.Step.Task != nil {
		where = j.Step.ModuleWhere
	}
	if err == nil || j.quiet {
		return
	}
	if j.isLenient() {
		j.reportLeniently(where, err)
	} else {
		j.walker.add(where, err, j.uncertain)
	}
}

func (j *job) validate(variables *playbook.Variables) (valid bool) {
	problems := j.task.Scope.Validate(variables.List)
	if len(problems) > 0 {
		j.report(problems)
	}
	return problems.Err() == nil
}
