package execute

import (
	"cmp"
	"strings"
	"sync"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

type stepKey struct {
	step  *playbook.Step
	batch *schedule.Batch
}

func (e *Executor) newEvent(kind event.Kind, batch *schedule.Batch, s *playbook.Step) event.Event {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := stepKey{s, batch}
	if e.stepNumbers == nil {
		e.stepNumbers = map[stepKey]int{}
	}
	if e.stepNumbers[key] == 0 {
		e.stepNumbers[key] = len(e.stepNumbers) + 1
	}
	return event.Event{Kind: kind, Play: s.Play.Name, Role: s.RoleName(), Task: cmp.Or(e.titles[key], s.Name), Step: e.stepNumbers[key],
		Start: e.Log.Elapsed()}
}

func (e *Executor) setTitle(key stepKey, title string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.titles == nil {
		e.titles = map[stepKey]string{}
	}
	e.titles[key] = title
}

// Planned takes the plan as it is.
func (*Executor) Planned(*schedule.Plan) {}

// BatchStarted emits the start of a play, or of a batch of it.
func (e *Executor) BatchStarted(batch *schedule.Batch) {
	e.Log.Emit(event.Event{Kind: event.PlayStarted, Play: batch.Play.Name, Hosts: batch.BatchHosts().Len()})
}

// TaskStarted emits the start of a task on some hosts.
func (e *Executor) TaskStarted(batch *schedule.Batch, s *playbook.Step, hosts int) {
	start := e.newEvent(event.TaskStarted, batch, s)
	start.Hosts = hosts
	e.Log.Emit(start)
}

// Say emits a notice or a warning.
func (e *Executor) Say(kind event.Kind, message string) {
	if kind == event.Warning {
		message = "Warning: " + strings.TrimSpace(message) + "\n"
	}
	e.Log.Emit(event.Event{Kind: kind, Msg: message})
}

// report emits how a job has ended, and tells the scheduler.
func (j *job) report(o task.Outcome) schedule.Result {
	if err := j.state.takeUnreachable(); err != nil {
		o = task.Failure(err)
	}
	result := j.resultOf(o)
	rescued := result.Status == event.Failed && j.Rescuable && j.ctx.Err() == nil
	secrets := j.executor.Tasks.Env.Secrets
	if rescued {
		j.Host.Set(secrets.Recognize(o.Value(j.Step)), "ansible_failed_result")
		j.Host.Set(j.asFailedTask(), "ansible_failed_task")
	}
	e := j.event
	e.Duration = j.executor.Log.Elapsed() - e.Start
	e.Shares = j.waits.Shares()
	e.Status, e.Rescued = result.Status, rescued
	e.Changed, e.Unpredictable, e.Orphans = o.Changed, o.Unpredictable, o.Orphans
	if o.NoLog {
		o = hidden(o)
	}
	e.Msg, e.Show = o.Msg, o.Show
	e.Output = secrets.Hide(o.Output)
	e.Diff = unified(o.Diffs, secrets)
	e.Result = secrets.HideValue(o.Value(j.Step).UnknownAsNull())
	if e.Status.IsFailure() {
		e.Cause = o.Cause()
	}
	j.executor.Log.Emit(e)
	if reviewer := j.executor.Reviewer; reviewer != nil {
		e.Msg = secrets.Hide(e.Msg)
		reviewer.Ended(j.Step, e, j.changes)
	}
	for _, warning := range o.Warnings {
		j.executor.Say(event.Warning, warning)
	}
	return result
}

// reportTime tells a profile of work that has no event of its own.
func (j *job) reportTime() {
	if e := j.event; j.waits != nil {
		e.Kind = event.Timed
		e.Shares = j.waits.Shares()
		j.executor.Log.Emit(e)
	}
}

func (j *job) resultOf(o task.Outcome) schedule.Result {
	result := schedule.Result{Status: o.Status(), Incomplete: o.Status().IsFailure() || o.Unpredictable}
	if j.Step.Task == nil {
		return result
	}
	result.Variables = j.task.Variables(&o)
	if len(o.Definitions)+len(o.HostFacts) > 0 {
		result.Share = (&task.Outcome{Result: o.Result}).ShareWith
	}
	return result
}

// hidden is all that no_log leaves of an outcome.
func hidden(o task.Outcome) task.Outcome {
	shown := task.Outcome{Result: module.Result{Changed: o.Changed, Failed: o.Failed}, Skipped: o.Skipped}
	if o.Status().IsFailure() {
		shown.Msg = "the output is hidden by no_log"
	}
	return shown
}

func (j *job) asFailedTask() value.Value {
	fields := map[string]value.Value{"name": value.String(j.Step.Name)}
	if s := j.Step; s.Task != nil {
		args := map[string]value.Value{}
		for name, node := range s.Args {
			args[name] = node.Raw().UnknownAsNull()
		}
		fields["name"] = value.String(j.event.Task)
		fields["action"] = value.String(cmp.Or(s.Action, s.Module.Name))
		fields["args"] = value.Object(args)
		fields["tags"] = value.Strings(s.Tags)
		fields["register"] = value.String(s.Register)
	}
	return value.Object(fields)
}

// reportFailure is report for work of the engine's own, which is worth an event only if it fails.
func (j *job) reportFailure(err error) schedule.Result {
	if err == nil || j.ctx.Err() != nil {
		return schedule.Result{}
	}
	return j.report(task.Failure(err))
}

// moduleRun implements module.Run for one item of a task.
type moduleRun struct {
	job  *job
	item *task.Task
	// mu lets a module tell of its progress from several goroutines.
	mu sync.Mutex
}

func (r *moduleRun) Notice(message string) { r.job.executor.Say(event.Notice, message) }
func (r *moduleRun) Epoch() int64          { return r.job.executor.clock.Now() }

func (r *moduleRun) Reaches(cluster string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.job.cluster = cluster
}

// Only the walk collects manifests.
func (*moduleRun) Manifest(inspect.Manifest) {}
func (*moduleRun) UsedImage(_, _ string)     {}
func (*moduleRun) Unrendered()               {}

func (r *moduleRun) Progress(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.job.progress(r.item, message)
}

func (j *job) progress(item *task.Task, message string) {
	if item.HidesOutput() {
		return
	}
	e := j.event
	e.Kind, e.Msg, e.Start = event.Progress, message, j.executor.Log.Elapsed()
	j.executor.Log.Emit(e)
}
