package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/render"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// walk is the pass before the run. It has no connection, so facts and results are unknown values.
type walk struct {
	problems source.Problems
	preview  inspect.Preview
	// unsure holds the roles and phases that a host may or may not enter; notified, the handlers that may run.
	unsure, notified map[doorKey]bool
	// groupsPending says that group_by or add_host has inputs that are not known yet.
	groupsPending bool
	// madeHere holds the arguments of tasks that may make files on the control machine.
	madeHere   []string
	shardBlock *source.Problem
	noHosts    source.Problems
	anyHosts   bool
	validated  map[*member]bool
	shapes     map[string]bool
	defined    func() map[string]bool
}

func (w *walk) add(where hcl.Range, err error, uncertain bool) {
	const most = 1000
	if err == nil || len(w.problems) > most {
		return
	}
	_, guessed := err.(render.Uncertain) //nolint:errorlint // Only the outermost error speaks for all inside it.
	for _, p := range source.At(where, err) {
		var undefined *value.Undefined
		var notFound *source.NotFound
		switch {
		case errors.Is(p, value.ErrUnknown):
		case errors.As(p, &notFound) && slices.ContainsFunc(w.madeHere, func(args string) bool {
			return strings.Contains(args, notFound.Base)
		}):
		case (uncertain || guessed || errors.As(p, new(render.Uncertain))) && errors.As(p, &undefined) &&
			(undefined.Variable == "" || w.defined()[undefined.Variable]):
			// Where the run may not come, a name counts as a typo only if nothing at all defines it.
		default:
			if !slices.ContainsFunc(w.problems, func(known *source.Problem) bool {
				return known.Where == p.Where && known.Summary == p.Summary && known.Detail == p.Detail
			}) {
				w.problems = append(w.problems, p)
			}
		}
	}
}

func (w *walk) isUnsure(v *view) bool {
	for s := v.step; s != nil && len(w.unsure) > 0; s = s.Parent {
		if w.unsure[doorKey{s, v.member}] {
			return true
		}
	}
	return v.uncertain
}

func (w *walk) report(v *view, err error) {
	where := v.step.Where
	if v.step.Task != nil {
		where = v.step.ModuleRange
	}
	if err != nil && !v.quiet {
		w.add(where, err, w.isUnsure(v))
	}
}

func (w *walk) noteUnrendered(v *view) {
	if place := source.Place(v.step.Where); !v.quiet && !slices.Contains(w.preview.Unrendered, place) {
		w.preview.Unrendered = append(w.preview.Unrendered, place)
	}
}

func (w *walk) unshardable(where hcl.Range, why string) {
	if w.shardBlock == nil {
		w.shardBlock = source.Errorf(where, "This playbook cannot be sharded", "Each shard sees only its own hosts, and %s.", why)
	}
}

func (w *walk) matched(b *batch, pattern string, names, unknown []string) {
	w.anyHosts = w.anyHosts || len(names) > 0 || w.groupsPending
	if w.groupsPending || len(unknown) == 0 && len(names) > 0 {
		return
	}
	problem := source.Warnf(b.play.Hosts.Range(), fmt.Sprintf("The pattern %q matches no host", pattern), "%s", b.suggestHosts(unknown))
	if len(names) > 0 {
		problem.Summary = fmt.Sprintf("%q in the pattern matches no host", unknown[0])
	}
	if len(unknown) > 0 {
		w.noHosts = append(w.noHosts, problem)
	}
}

func (w *walk) enterPlay(ctx context.Context, b *batch) {
	preview := inspect.Play{Name: b.play.Name}
	for _, m := range b.hosts {
		if b.shard.has(m.name) {
			preview.Hosts = append(preview.Hosts, m.name)
		}
		if v := (&view{ctx: ctx, batch: b, member: m, step: b.play.Step}); !w.validated[m] {
			w.validated[m] = true
			w.validateHost(v)
		}
	}
	w.preview.Plays = append(w.preview.Plays, preview)
}

func (w *walk) validateHost(v *view) {
	// Hosts with the same groups and none of these variables of their own need checking only once.
	place := v.place()
	own := slices.ContainsFunc(place.HostLayers, func(layer value.Vars) bool {
		for name := range layer {
			if name != "ansible_host" && (strings.HasPrefix(name, "ansible_") || v.book.Common.ByName[name] != nil) {
				return true
			}
		}
		return layer["ansible_host"] != nil && layer["ansible_host"].Form != value.Literal
	})
	if groups := strings.Join(place.Groups, " "); own || !w.shapes[groups] {
		w.shapes[groups] = !own || w.shapes[groups]
		w.report(v, validate(v.scope(), v.book.Common).Err())
		_, err := v.target()
		w.add(hcl.Range{}, err, true)
	}
	w.report(v, validate(v.scope(), v.book.Variables))
}

// entering leaves out the hosts that a block's own condition turns away, which saves asking each of its tasks.
func (w *walk) entering(ctx context.Context, b *batch, s *playbook.Step, hosts []*member) []*member {
	if s.When == nil {
		return hosts
	}
	return slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool {
		yes, err := (&view{ctx: ctx, batch: b, member: m, step: s}).scope().Condition(s.When)
		if !yes && err == nil {
			b.registerSkipped(s, m, skipped(""))
		}
		return !yes && err == nil
	})
}

func (w *walk) task(v *view) outcome {
	v.uncertain = w.isUnsure(v)
	o := v.forItems(w.item)
	if v.step.Loop != nil && o.items == nil && o.unpredictable {
		unknown := v.with("item", cty.DynamicVal)
		unknown.uncertain = true
		w.item(unknown)
	} else if o.items == nil {
		w.report(v, o.err)
	}
	if o.err != nil || o.unpredictable {
		o.Failed = false
		o.skipped = false
		o.unpredictable = true
	}
	return o
}

func (w *walk) item(v *view) outcome {
	s := v.step
	yes, err := v.conditions()
	if !yes && err == nil {
		return skipped("")
	}
	unknown := outcome{unpredictable: true}
	w.report(v, err)
	if err != nil && !errors.Is(err, value.ErrUnknown) {
		return unknown
	}
	v.uncertain = v.uncertain || !yes
	w.noteSharding(v)
	for _, handler := range s.Notify {
		w.notified[doorKey{handler, v.member}] = true
	}
	w.attributes(v, unknown)
	args, err := s.EvalArgs(v.scope(), v.env.Secrets.AddValue)
	call, on, errCall := v.newCall(args)
	w.report(v, errors.Join(err, errCall))
	if s.Module.Offline {
		w.takeEffect(v, call, err == nil && errCall == nil)
		return unknown
	} else if err != nil || errCall != nil {
		return unknown
	}
	if check := s.Module.Check; check != nil && cty.ObjectVal(args).IsWhollyKnown() {
		w.report(v, check(call))
	} else if s.Module.Keeper != nil {
		w.noteUnrendered(v)
	}
	if local, _ := on.isLocal(); (local || s.Module.WritesHere) && s.Module.Keeper == nil {
		w.madeHere = append(w.madeHere, value.JSON(cty.ObjectVal(args)))
	}
	return unknown
}

func (w *walk) takeEffect(v *view, call *modules.Call, usable bool) {
	if v.quiet {
		return
	}
	if usable && !v.uncertain {
		if plan, err := v.step.Module.Plan(v.ctx, call); err == nil {
			v.takeEffect(plan.Result)
			if v.step.RunOnce {
				for _, m := range v.hosts {
					(&view{batch: v.batch, member: m, step: v.step}).takeEffect(modules.Result{Facts: plan.Facts})
				}
			}
			if slices.ContainsFunc(plan.AddHosts, func(added modules.NewHost) bool { return added.Name != v.member.name }) {
				w.unshardable(v.step.Where, "this task adds hosts")
			}
			return
		}
	}
	v.forget()
	w.groupsPending = w.groupsPending || !setsVariables(v.step.Module)
}

// attributes evaluates all else that the task will, for its mistakes.
func (w *walk) attributes(v *view, result outcome) {
	s := v.step
	_, _, errRetries := v.retries()
	_, errEnvironment := v.environment()
	errs := []error{errRetries, errEnvironment}
	if v.inherited(func(s *playbook.Step) hcl.Expression { return cmp.Or(s.Become, s.BecomeUser) }) != nil {
		_, err := v.become(v)
		errs = append(errs, err)
	}
	if s.Timeout != nil {
		_, err := evalAs(v.scope(), s.Timeout, value.Duration)
		errs = append(errs, err)
	}
	for _, e := range []hcl.Expression{s.Until, s.ChangedWhen, s.FailedWhen, s.IgnoreErrors, s.CheckMode, s.NoLog} {
		if e != nil {
			_, err := v.withResult(result).flag(e, false)
			errs = append(errs, err)
		}
	}
	w.report(v, errors.Join(errs...))
}

func (w *walk) noteSharding(v *view) {
	switch s, play := v.step, v.play; {
	case s.RunOnce:
		w.unshardable(s.Where, "run_once would run this task once in each")
	case s.Throttle > 0:
		w.unshardable(s.Where, "throttle would hold only within each")
	case play.Serial != nil:
		w.unshardable(play.Serial.Range(), "serial would hold only within each")
	case play.AnyErrorsFatal || play.MaxFailPercentage != nil:
		w.unshardable(play.Where, "any_errors_fatal and max_fail_percentage would stop only the shard that fails")
	}
}

func (w *walk) handlers(ctx context.Context, b *batch, hosts []*member) {
	for _, handler := range b.play.Handlers {
		if due := slices.DeleteFunc(slices.Clone(hosts), func(m *member) bool { return !w.notified[doorKey{handler, m}] }); len(due) > 0 {
			b.runTask(ctx, handler, due, position{uncertain: true})
		}
	}
}
