package walk

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/schedule"
	"github.com/runner/runner/internal/task"
	"github.com/runner/runner/internal/value"
)

// RunTask evaluates all that the task will, and has its module check the arguments.
func (w *Walker) RunTask(ctx context.Context, scheduled schedule.Job) (result schedule.Result) {
	j, s := w.start(scheduled), scheduled.Step
	if s.IsHandler {
		j.uncertain, j.quiet = true, j.quiet || !w.notified[stepOnHost{s, j.Host}]
	}
	mayRun := false
	walkItem := func(item *task.Task, _ []value.Value) task.Outcome {
		o := j.walkItem(ctx, item)
		mayRun = mayRun || !o.Skipped
		return o
	}
	o := j.task.Each(ctx, walkItem)
	if s.Loop != nil && o.Items == nil && o.Unpredictable {
		j.uncertain = true
		o.Facts = walkItem(j.task.With("item", value.Unknown()), nil).Facts
	} else if o.Items == nil {
		j.report(o.Err)
	}
	if o.Err != nil || o.Unpredictable {
		o.Failed, o.Skipped, o.Unpredictable = false, false, true
	}
	if mayRun && !j.quiet {
		result.Notify = s.Notify
		for _, handler := range s.Notify {
			w.notified[stepOnHost{handler, j.Host}] = true
		}
	}
	result.Variables = j.task.Variables(&o)
	return result
}

func (j *job) walkItem(ctx context.Context, item *task.Task) task.Outcome {
	m := j.Step.Module
	yes, err := item.When()
	if !yes && err == nil {
		return task.Skip()
	}
	o := task.Outcome{Unpredictable: true}
	if j.report(err); err != nil && !errors.Is(err, value.ErrUnknown) {
		if m.Keeper != nil {
			call, _ := j.call(item)
			j.noteUnchecked(call)
		}
		return o
	}
	defer func(outer visit) { j.visit = outer }(j.visit)
	j.uncertain = j.uncertain || !yes
	j.noteSharding()
	j.report(checkKeywords(item, &o))
	call, err := j.call(item)
	j.report(err)
	switch {
	case m.Offline:
		o.Facts = j.takeEffect(ctx, item, call, err == nil)
		return o
	case err != nil:
		j.noteUnchecked(call)
		return o
	case m.Check != nil && call.Args.AreKnown():
		j.report(m.Check(call))
	default:
		j.noteUnchecked(call)
	}
	if (m.WritesHere || call.Env.IsLocal()) && m.Keeper == nil {
		j.walker.madeHere = append(j.walker.madeHere, value.Object(call.Args).JSON())
	}
	return o
}

func (j *job) noteUnchecked(call *module.Call) {
	if keeper, ok := j.Step.Module.Keeper.(module.RoleKeeper); ok {
		keeper.Unchecked(call)
	} else if j.Step.Module.Keeper != nil {
		j.Unrendered()
	}
}

func (j *job) call(item *task.Task) (*module.Call, error) {
	args, errArgs := item.Args()
	delegate, err := item.Delegate()
	call := item.Call(args, delegate, j)
	if call.Uncertain = j.uncertain; j.role != nil {
		role := *j.role
		role.Certain = !j.uncertain
		call.Role = &role
	}
	return call, errors.Join(errArgs, err)
}

// takeEffect runs a module that touches only variables and the inventory, if its inputs are known. It returns the facts that it sets.
func (j *job) takeEffect(ctx context.Context, item *task.Task, call *module.Call, usable bool) map[string]value.Value {
	if j.quiet {
		return nil
	}
	if usable && !j.uncertain {
		if plan, err := j.Step.Module.Plan(ctx, call); err == nil {
			item.TakeEffect(plan.Result)
			if slices.ContainsFunc(plan.AddHosts, func(added module.NewHost) bool { return added.Name != j.Host.Name }) {
				j.walker.noteUnshardable(j.Step.Where, "this task adds hosts")
			}
			return plan.Facts
		}
	}
	if !j.Step.Module.SetsVariables {
		j.walker.tasks.Vars.ForgetGroups()
	}
	unknown := module.Result{Facts: item.UnknownFacts()}
	item.TakeEffect(unknown)
	return unknown.Facts
}

// checkKeywords evaluates all but the condition and the arguments, for its mistakes.
func checkKeywords(t *task.Task, result *task.Outcome) error {
	s := t.Step
	_, _, errRetries := t.Retries()
	_, errEnvironment := t.Environment()
	_, errTimeout := t.Timeout()
	errs := []error{errRetries, errEnvironment, errTimeout}
	if s.Inherited(func(s *playbook.Step) value.Expression { return cmp.Or(s.Become, s.BecomeUser) }) != nil {
		_, err := t.Become(t)
		errs = append(errs, err)
	}
	for _, e := range []value.Expression{s.Until, s.ChangedWhen, s.FailedWhen, s.IgnoreErrors, s.CheckMode, s.NoLog} {
		_, err := t.FlagAfter(result, e, false)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (j *job) noteSharding() {
	switch s, play, w := j.Step, j.Batch.Play, j.walker; {
	case s.RunOnce:
		w.noteUnshardable(s.Where, "run_once would run this task once in each")
	case s.Throttle > 0:
		w.noteUnshardable(s.Where, "throttle would hold only within each")
	case play.Serial != nil:
		w.noteUnshardable(play.Serial.Where(), "serial would hold only within each")
	case play.AnyErrorsFatal || play.MaxFailPercentage != nil:
		w.noteUnshardable(play.Where, "any_errors_fatal and max_fail_percentage would stop only the shard that fails")
	}
}
