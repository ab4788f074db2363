package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// doorKey is a role, phase or block on one host.
type doorKey struct {
	step   *playbook.Step
	member *member
}

func (b *batch) runRole(ctx context.Context, s *playbook.Step, hosts []*member, at position) {
	some, narrowed := b.selection(s)
	if !some && (narrowed || len(s.Steps) > 0 || !b.selected(s)) {
		return
	}
	var present, absent []*member
	for _, m := range b.reaching(ctx, s, hosts, at) {
		v := &view{ctx: ctx, batch: b, member: m, step: s, position: at}
		call, err := v.enterRole()
		switch {
		case err != nil && b.walk != nil:
			b.walk.report(v, err)
		case err != nil:
			b.finish(v, b.event(TaskEvent, s, m.name), failure(err))
		case call.Absent:
			absent = append(absent, m)
		default:
			present = append(present, m)
		}
	}
	b.runSteps(ctx, s.Steps, present, at)
	if b.walk != nil {
		// The walk shows on which clusters a role that is to be removed would be.
		at.quiet, at.uncertain = true, true
		b.runSteps(ctx, s.Steps, absent, at)
		return
	}
	if _, incomplete := b.incomplete.Load(s.Role); incomplete || narrowed || len(b.options.Tags) > 0 && !b.selected(s) {
		if b.options.Prune && len(s.Role.Keepers) > 0 && len(present) > 0 {
			b.emit(Event{Kind: NoticeEvent, Msg: fmt.Sprintf("The role %s did not run whole, so nothing of it is pruned.", s.Name)})
		}
		present = nil
	}
	for _, m := range absent {
		b.registerSkipped(s, m, skipped(""))
	}
	if !b.selected(s) {
		absent = nil
	}
	b.finishRole(ctx, s, active(slices.Concat(present, absent)), at)
}

// enterRole evaluates the block's attributes and, for a role that will run, validates its variables.
func (v *view) enterRole() (*modules.Role, error) {
	role, scope := v.step.Role, v.scope()
	text := func(v cty.Value) (string, error) { return value.Text(v), nil }
	call := &modules.Role{Name: role.Name, ID: role.Name, Block: source.Place(v.step.Where), Host: v.member.name}
	call.Prune = v.options.Prune && len(v.options.Tags)+len(v.options.SkipTags) == 0
	if v.options.Prune && !call.Prune {
		v.emit(Event{Kind: NoticeEvent, Msg: "A run that is narrowed by tags never prunes."})
	}
	for above := v.step.Parent; above != nil; above = above.Parent {
		if above.Kind == playbook.RoleStep {
			call.Block += " from " + source.Place(above.Where)
		}
	}
	var errID, errState error
	if role.ID != nil {
		call.ID, errID = evalAs(scope, role.ID, text)
	}
	if role.State != nil {
		call.Absent, errState = evalAs(scope, role.State, func(state cty.Value) (bool, error) {
			if name := value.Text(state); name != "present" && name != "absent" {
				return false, fmt.Errorf(`a role's state is "present" or "absent", not %q`, name)
			}
			return value.Text(state) == "absent", nil
		})
	}
	if err := errors.Join(errID, errState); err != nil {
		return nil, err
	}
	v.entered.Store(doorKey{v.step, v.member}, call)
	if call.Absent {
		return call, nil
	}
	problems := validate(scope, role.Variables)
	if v.walk != nil {
		v.walk.report(v, problems) // warnings too
	}
	return call, problems.Err()
}

func validate(scope *expr.Scope, variables *playbook.Variables) (problems source.Problems) {
	for _, declared := range variables.List {
		problems = append(problems, scope.Validate(declared)...)
	}
	return problems.Unique()
}

// role returns the role block that the view's step is in, as it was entered.
func (v *view) role() *modules.Role {
	if v.step.Role == nil {
		return nil
	}
	entered, ok := v.entered.Load(doorKey{v.step.Role.Step, v.member})
	if !ok {
		return nil
	}
	call := *entered.(*modules.Role)
	call.Certain = !v.uncertain
	return &call
}

// noteIncomplete keeps the roles around a step from being pruned: what it would have rendered is not known.
func (b *batch) noteIncomplete(s *playbook.Step) {
	for ; s != nil; s = s.Parent {
		if s.Kind == playbook.RoleStep {
			b.incomplete.Store(s.Role, true)
		}
	}
}

// finishRole goes host by host, so that a second host on the same cluster finds the work done.
func (b *batch) finishRole(ctx context.Context, s *playbook.Step, hosts []*member, at position) {
	for _, keeper := range s.Role.Keepers {
		for _, m := range hosts {
			if b.halted(ctx, at) {
				return
			}
			v := &view{ctx: ctx, batch: b, member: m, step: s, position: at}
			event := b.event(TaskEvent, s, m.name)
			a, err := v.newAttempt(nil)
			o := failure(err)
			if err == nil {
				o = a.planAndAct(keeper.FinishRole)
			}
			event.Task = "Orphans"
			if v.role().Absent {
				event.Task = "Uninstall"
			} else if o.Msg == "" || o.unpredictable {
				continue
			}
			b.finish(v, event, o)
		}
	}
	b.enforceThresholds(hosts, at)
}
