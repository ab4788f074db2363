package walk

import (
	"cmp"
	"context"
	"errors"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// RunTask evaluates all that the task will, and has its module check the arguments.
func (w *Walker) RunTask(ctx context.Context, scheduled schedule.Job) (result schedule.Result) {
	j, s := w.start(scheduled), scheduled.Step
	j.task = j.task.WithContext(ctx)
	if s == j.Batch.Play.Gathering {
		j.walkGathering()
		return result
	}
	if s.IsHandler() && !j.isLenient() {
		j.uncertain, j.quiet = true, j.quiet || !w.notified[stepOnHost{s, j.Host}]
	}
	mayRun := false
	walkItem := func(item *task.Task, _ []value.Value) task.Outcome {
		o := j.walkItem(ctx, item)
		mayRun = mayRun || !o.Skipped
		return o
	}
	o := j.each(ctx, walkItem)
	if j.mayStopHost {
		j.notes().guarded = true
	}
	if mayRun && !j.quiet {
		result.Notify = s.Notify
		if s.Topics != nil {
			result.Notify = j.handlers
		}
		w.mu.Lock()
		for _, handler := range result.Notify {
			w.notified[stepOnHost{handler, j.Host}] = true
		}
		w.mu.Unlock()
	}
	if mayRun && !j.uncertain && j.ranSurely {
		result.Status = event.OK
	}
	result.Variables, result.Share = j.task.Variables(&o), o.ShareWith
	return result
}

func (j *job) walkGathering() {
	if yes, err := j.task.When(); !yes && err == nil {
		return
	}
	_, err := j.task.Args()
	j.report(err)
	j.Host.GatherFacts()
}

// each walks the items of a loop or, if they are not known, one that stands for them all.
func (j *job) each(ctx context.Context, walkItem func(*task.Task, []value.Value) task.Outcome) task.Outcome {
	o := j.task.Each(ctx, walkItem)
	if o.Items == nil {
		j.report(o.Err)
	}
	isUnsettled := o.Unpredictable || j.isLenient() && (o.Err != nil || j.mayDiffer())
	if j.Step.Loop != nil && isUnsettled && (o.Items == nil || j.isLenient() && len(o.Items) == 0) {
		j.uncertain = true
		o = task.Outcome{Result: walkItem(j.task.Item(value.Unknown()), nil).Result, Unpredictable: true}
	}
	if o.Err != nil || o.Unpredictable {
		o.Failed, o.Skipped, o.Unpredictable = false, false, true
	}
	return o
}

func (j *job) walkItem(ctx context.Context, item *task.Task) task.Outcome {
	m := j.Step.Module
	if m.Keeper != nil && j.walker.Facts != nil {
		// Its keeper has seen it in the first walk.
		return task.Outcome{Unpredictable: true}
	}
	yes, err := j.when(item)
	if !yes && err == nil {
		return task.Skip()
	}
	o := task.Outcome{Unpredictable: true}
	j.report(err)
	if err != nil && !errors.Is(err, value.ErrUnknown) {
		if m.Keeper != nil {
			call, _ := j.call(item)
			j.noteUnchecked(call)
		}
		return o
	}
	defer func(outer visit) { j.visit = outer }(j.visit)
	j.uncertain = j.uncertain || !yes
	j.ranSurely = j.ranSurely || !j.uncertain
	j.report(j.Step.Unsupported.Err())
	j.findHandlers(item)
	j.report(checkKeywords(item, &o))
	o.Result = j.walkCall(ctx, item)
	return o
}

// walkCall has the module check its arguments, and returns what an offline one sets.
func (j *job) walkCall(ctx context.Context, item *task.Task) module.Result {
	m := j.Step.Module
	call, err := j.call(item)
	j.report(err)
	j.noteShardedCall(call, err)
	j.noteEffects(ctx, item, call, err)
	j.checkPossibleTemplates(call)
	if m.Offline {
		return j.takeEffect(ctx, item, call, err == nil)
	}
	if err == nil && m.Check != nil && call.Args.AreKnown() {
		if !j.quiet {
			j.prepareFollowing()
		}
		j.report(m.Check(call))
	} else {
		j.noteUnchecked(call)
	}
	if err == nil && (m.WritesHere || call.Env.IsLocal()) && m.Keeper == nil && !j.isLenient() {
		j.walker.mu.Lock()
		defer j.walker.mu.Unlock()
		j.walker.madeHere = append(j.walker.madeHere, call.Args)
	}
	return module.Result{}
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
	call.Uncertain = j.uncertain
	if j.role != nil {
		role := *j.role
		role.Certain = !j.uncertain
		call.Role = &role
	}
	return call, errors.Join(errArgs, err)
}

// takeEffect runs a module that touches only variables and the inventory, if its inputs are known. It returns what it sets.
func (j *job) takeEffect(ctx context.Context, item *task.Task, call *module.Call, usable bool) module.Result {
	if j.quiet {
		return module.Result{}
	}
	m := j.Step.Module
	sure := !j.uncertain && !j.mayDiffer()
	var plan module.Plan
	err := value.ErrUnknown
	if usable && (sure || m.ReturnsFacts) {
		plan, err = m.Plan(ctx, call)
	}
	if usable && m.ReturnsFacts {
		j.report(err)
	}
	o := task.Outcome{Result: module.Result{Facts: plan.Facts, HostFacts: plan.HostFacts, Definitions: plan.Definitions, AddHosts: plan.AddHosts}}
	if err != nil || !sure {
		j.makeEffectsUnknown(item, &o, err)
	}
	if errors.Is(item.TakeEffect(&o), value.ErrUnknown) {
		j.notes().open = true
	}
	return o.Result
}

// makeEffectsUnknown is for a task that may not run, or whose module has failed with err.
func (j *job) makeEffectsUnknown(item *task.Task, o *task.Outcome, err error) {
	switch m := j.Step.Module; {
	case m.ReturnsFacts:
		unknown := value.Vars{}
		for name := range o.Definitions {
			unknown[name] = value.Const(value.Unknown())
		}
		o.Definitions = unknown
		if err != nil || j.mayDiffer() {
			j.notes().open = true
		}
	case m.SetsVariables:
		o.Facts = item.UnknownFacts()
		if j.isLenient() && len(o.Facts) < len(j.Step.Args)+len(j.Step.WeakerArgs) {
			j.notes().open = true
		}
	default:
		o.AddHosts = nil
		j.walker.tasks.Vars.ForgetGroups()
	}
}

// checkKeywords evaluates all but the condition and the arguments, for its mistakes.
func checkKeywords(t *task.Task, result *task.Outcome) error {
	s := t.Step
	_, _, errRetries := t.Retries()
	_, errEnvironment := t.Environment()
	_, errTimeout := t.Timeout()
	_, _, errAsync := t.Async()
	errs := []error{errRetries, errEnvironment, errTimeout, errAsync}
	if s.Inherited(func(s *playbook.Step) value.Expression { return cmp.Or(s.Become, s.BecomeUser) }) != nil {
		_, err := t.Become(t)
		errs = append(errs, err)
	}
	if s.Inherited(func(s *playbook.Step) value.Expression { return s.Connection }) != nil && s.DelegateTo == nil {
		_, err := t.IsLocal()
		errs = append(errs, err)
	}
	for _, e := range []value.Expression{
		s.Until, s.ChangedWhen, s.FailedWhen, s.IgnoreErrors, s.CheckMode, s.NoLog, s.Diff, s.DelegateFacts, s.IgnoreUnreachable,
	} {
		_, err := t.FlagAfter(result, e, false)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
