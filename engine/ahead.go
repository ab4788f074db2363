package engine

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/modules"
)

const (
	maxWindow      = 63
	maxAheadProbes = 512
)

// probes lists what this task will look at and, as far as can be told now, what the tasks after it will.
// A wrong guess costs only the look: findings are keyed by their probe, and dropped when anything changes.
func (a *attempt) probes() (probes []modules.Probe) {
	v := a.view
	if declared := v.step.Module.Probes; declared != nil {
		probes = declared(a.call)
	}
	if v.options.NoLookAhead || v.step.DelegateTo != nil || a.looked {
		return probes
	}
	a.looked = true
	s := v.step
	if s.Loop == nil {
		s = s.Next
	}
	for left := v.member.window; s != nil && left > 0 && len(probes) < maxAheadProbes; s, left = s.Next, left-1 {
		more, goOn := v.peekingAt(s).peek(a.session.Become.User)
		probes = append(probes, more...)
		if !goOn {
			return probes
		}
	}
	if s == nil && len(v.play.Handlers) > 0 && a.session.Become.User == "" {
		if probe, ok := v.member.handlers.knownProbe(); ok {
			probes = append(probes, probe)
		}
	}
	return probes
}

func (v *view) peekingAt(s *playbook.Step) *view {
	return &view{ctx: v.ctx, batch: v.batch, member: v.member, step: s, peeking: true}
}

// peek returns an upcoming task's probes, and whether looking further is of any use.
func (v *view) peek(user string) (probes []modules.Probe, goOn bool) {
	s := v.step
	if s.Kind != playbook.TaskStep || !v.selected(s) {
		return nil, true
	}
	for door := s.Parent; door != nil; door = door.Parent {
		if door.Kind != playbook.BlockStep {
			if yes, err := v.peekingAt(door).conditions(); !yes && err == nil {
				return nil, true
			}
		}
	}
	goOn = true
	v.forItems(func(item *view) outcome {
		if yes, _ := item.conditions(); !yes || len(probes) > maxAheadProbes {
			return outcome{}
		} else if s.Module.Probes == nil {
			goOn = false
			return outcome{}
		}
		become, errBecome := item.become(item)
		args, err := s.EvalArgs(item.scope(), v.env.Secrets.AddValue)
		if err == nil && errBecome == nil && become.User == user && s.DelegateTo == nil && cty.ObjectVal(args).IsWhollyKnown() {
			more := s.Module.Probes(&modules.Call{Args: args, Hostname: v.member.name, Env: &callEnv{view: item, on: item}})
			probes, goOn = append(probes, more...), more != nil
		}
		return outcome{}
	})
	return probes, goOn
}
