package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/pause"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// loop evaluates the items of the task's loop.
func (v *view) loop() ([]cty.Value, error) {
	over, err := v.scope().Eval(v.step.Loop)
	var items []cty.Value
	if err == nil {
		items, err = expr.Items(over)
	}
	if err != nil {
		// A task that is skipped anyway may loop over what is not defined.
		if yes, whenErr := v.conditions(); !yes && whenErr == nil {
			return nil, nil
		}
	}
	if errors.Is(err, value.ErrUnknown) {
		return nil, err
	}
	return items, source.At(v.step.Loop.Range(), err).Err()
}

// forItems calls once for the task, or for each item of its loop, and sums up.
func (v *view) forItems(once func(*view) outcome) outcome {
	if v.step.Loop == nil {
		return once(v)
	}
	items, err := v.loop()
	if err != nil {
		return failure(err)
	}
	all := outcome{skipped: true, items: []cty.Value{}}
	for _, item := range items {
		all.add(v.step, item, once(v.with("item", item)))
		if transport.IsUnreachable(all.err) {
			break
		} else if v.ctx.Err() != nil {
			return all.with(v.ctx.Err())
		}
	}
	return all
}

// execute runs a task on one host.
func (v *view) execute() outcome {
	o := v.forItems((*view).executeItem)
	if o.unpredictable && v.step.Module.Offline {
		v.forget()
	}
	if o.unpredictable && !v.step.Module.Offline && v.step.ChangedWhen == nil {
		if on, err := v.runsOn(); err == nil {
			if machine, err := on.machine(); err == nil {
				machine.MarkUnsure()
			}
		}
	}
	return v.settleNotifications(o)
}

// forget makes unknown what a set_fact that may or may not run would set.
func (v *view) forget() {
	if setsVariables(v.step.Module) {
		for name := range v.step.Args {
			v.member.set(name, cty.DynamicVal)
		}
	}
}

// setsVariables tells set_fact, all of whose arguments become variables, from the modules that change the inventory.
func setsVariables(m *modules.Module) bool { return m.OpenArgs && len(m.Args) == 0 }

// flag evaluates an optional attribute.
func (v *view) flag(e hcl.Expression, byDefault bool) (bool, error) {
	if e == nil {
		return byDefault, nil
	}
	return v.scope().Condition(e)
}

func (v *view) executeItem() outcome {
	yes, err := v.conditions()
	if !yes && err == nil {
		return skipped("")
	}
	noLog, errNoLog := v.flag(v.step.NoLog, false)
	o := failure(cmp.Or(err, errNoLog))
	if err == nil && errNoLog == nil {
		o = v.untilDone()
	}
	o.noLog = noLog || errNoLog != nil
	if o.Failed && v.ctx.Err() == nil {
		if o.ignored, err = v.withResult(o).flag(v.step.IgnoreErrors, false); err != nil {
			o = o.with(err)
		}
	}
	return o
}

func (v *view) withResult(o outcome) *view {
	if v.step.Register == "" {
		return v
	}
	return v.with(v.step.Register, o.value(v.step))
}

func (v *view) retries() (count int, delay time.Duration, err error) {
	s := v.step
	count, delay = 3, 5*time.Second
	if s.Until == nil && s.Retries == nil {
		return 0, 0, nil
	}
	var errDelay error
	if s.Retries != nil {
		count, err = evalAs(v.scope(), s.Retries, value.Whole)
	}
	if s.Delay != nil {
		delay, errDelay = evalAs(v.scope(), s.Delay, value.Duration)
	}
	return count, delay, errors.Join(err, errDelay)
}

func (v *view) untilDone() outcome {
	retries, delay, err := v.retries()
	if err != nil {
		return failure(err)
	}
	for tries := 1; ; tries++ {
		o := v.judge(v.try(tries > 1))
		if v.step.Until == nil && v.step.Retries == nil || o.skipped || transport.IsUnreachable(o.err) || v.ctx.Err() != nil {
			return o
		}
		o.Set("attempts", value.Int(tries))
		done, err := v.withResult(o).flag(v.step.Until, !o.Failed)
		switch {
		case done || err != nil && o.err == nil:
			return o.with(err)
		case v.options.Check && !o.Failed:
			return cannotPredict("it waits for something to happen")
		case tries > retries:
			o.Failed = true
			o.Msg = strings.TrimSuffix(fmt.Sprintf("still not done after %d tries: %s", tries, o.Msg), ": ")
			return o
		}
		v.progress(fmt.Sprintf("not done yet; %d more tries", retries-tries+1))
		if pause.For(v.ctx, delay) != nil {
			return failure(v.ctx.Err())
		}
		v.clock.Tick()
	}
}

// judge applies changed_when and failed_when, to a task that got as far as having a result.
func (v *view) judge(o outcome) outcome {
	if !o.hasResult() || v.ctx.Err() != nil {
		return o
	}
	changed, err := v.withResult(o).flag(v.step.ChangedWhen, o.Changed)
	if err != nil {
		return o.with(cmp.Or(o.err, err))
	}
	o.Changed = changed
	failed, err := v.withResult(o).flag(v.step.FailedWhen, o.Failed)
	if err != nil {
		return o.with(cmp.Or(o.err, err))
	}
	if failed && !o.Failed {
		o.Msg = strings.TrimSpace("failed_when holds. " + o.Msg)
	}
	o.Failed = failed
	return o
}

var errTimeout = errors.New("timed out")

func (v *view) try(again bool) (o outcome) {
	defer func() {
		if r := recover(); r != nil {
			o = failure(fmt.Errorf("the module %s has a bug: %v", v.step.Module.Name, r))
		}
	}()
	args, err := v.step.EvalArgs(v.scope(), v.env.Secrets.AddValue)
	if err == nil && !v.step.Module.Offline && !cty.ObjectVal(args).IsWhollyKnown() {
		err = value.ErrUnknown
	}
	if err != nil {
		return failure(err)
	}
	a, err := v.newAttempt(args)
	if err != nil {
		return failure(err)
	}
	if again {
		a.session.Forget()
	}
	if v.step.Timeout != nil {
		limit, err := evalAs(v.scope(), v.step.Timeout, value.Duration)
		if err != nil {
			return failure(err)
		} else if limit > 0 {
			var cancel context.CancelFunc
			a.ctx, cancel = context.WithTimeoutCause(v.ctx, limit, fmt.Errorf("%w after %s", errTimeout, limit))
			defer cancel()
		}
	}
	if check := v.step.Module.Check; check != nil && cty.ObjectVal(args).IsWhollyKnown() {
		if err := check(a.call); err != nil {
			return a.failure(err)
		}
	}
	o = a.planAndAct(v.step.Module.Plan)
	v.takeEffect(o.Result)
	return o
}

func (v *view) takeEffect(result modules.Result) {
	for name, fact := range result.Facts {
		if declared := v.Declaration(name); declared != nil {
			declared.Hide(value.Const(fact), v.env.Secrets)
		}
		v.member.set(name, fact)
	}
	for _, added := range result.AddHosts {
		v.addHost(added)
	}
}

func (v *view) progress(message string) {
	if noLog, _ := v.flag(v.noLog(), false); !noLog {
		e := v.event(ProgressEvent, v.step, v.member.name)
		e.Msg = message
		v.emit(e)
	}
}

func (v *view) noLog() hcl.Expression {
	if v.step.Task == nil {
		return nil
	}
	return v.step.NoLog
}
