package engine

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value/ctyvalue"
	"github.com/runner/runner/modules"
)

func (a *adapter) publicCall(c *module.Call) *modules.Call {
	public := &modules.Call{Args: ctyvalue.ToMap(c.Args), Hostname: c.Hostname, Host: c.Host, Env: publicEnv{c.Env, a, c}, Diff: c.Diff}
	if r := c.Role; r != nil {
		public.Role = &modules.Role{Name: r.Name, ID: r.ID, Block: r.Block, Host: r.Host, Certain: r.Certain, Absent: r.Absent, Prune: r.Prune}
	}
	return public
}

// publicEnv implements modules.Env, and lets the modules that modules.Builtin returns reach the run's own.
type publicEnv struct {
	module.Env
	adapter *adapter
	call    *module.Call
}

func (e publicEnv) Secrets() modules.Secrets { return e.Env.Secrets() }

func (e publicEnv) Variable(name string) (cty.Value, error) {
	v, err := e.Env.Variable(name)
	return ctyvalue.To(v), err
}

func (e publicEnv) CheckBuiltin(name string, c *modules.Call) error {
	call, err := e.builtinCall(name, c)
	if err != nil {
		return err
	}
	return e.adapter.builtin[name].Check(call)
}

func (e publicEnv) ProbeBuiltin(name string, c *modules.Call) []modules.Probe {
	call, err := e.builtinCall(name, c)
	if err != nil {
		return nil
	}
	return e.adapter.builtin[name].Probes(call)
}

func (e publicEnv) PlanBuiltin(ctx context.Context, name string, c *modules.Call) (modules.Plan, error) {
	call, err := e.builtinCall(name, c)
	if err != nil {
		return modules.Plan{}, err
	}
	plan, err := e.adapter.builtin[name].Plan(ctx, call)
	return publicPlan(plan), err
}

// builtinCall is the engine's call, with what a program's module may have changed in it.
func (e publicEnv) builtinCall(name string, c *modules.Call) (*module.Call, error) {
	call := *e.call
	call.Args, call.Hostname, call.Host, call.Diff = module.Args{}, c.Hostname, c.Host, c.Diff
	var errs []error
	for key, given := range c.Args {
		arg, _ := e.adapter.builtin[name].Arg(key)
		v, err := arg.Convert(ctyvalue.From(given), source.Position{})
		call.Args[key], errs = v, append(errs, err)
	}
	return &call, errors.Join(errs...)
}

func internalPlan(p modules.Plan) module.Plan {
	plan := module.Plan{Result: internalResult(p.Result), Files: p.Files, Rehearse: p.Rehearse, Unpredictable: p.Unpredictable}
	if p.Act != nil {
		plan.Act = func(ctx context.Context, result *module.Result) error {
			err := p.Act(ctx, &p.Result)
			*result = internalResult(p.Result)
			return err
		}
	}
	return plan
}

func publicPlan(p module.Plan) modules.Plan {
	plan := modules.Plan{Result: publicResult(p.Result), Files: p.Files, Rehearse: p.Rehearse, Unpredictable: p.Unpredictable}
	if p.Act != nil {
		plan.Act = func(ctx context.Context, result *modules.Result) error {
			acted := internalResult(*result)
			err := p.Act(ctx, &acted)
			*result = publicResult(acted)
			return err
		}
	}
	return plan
}

func internalResult(r modules.Result) module.Result {
	result := module.Result{
		Changed: r.Changed, Failed: r.Failed, Msg: r.Msg, Show: r.Show, Values: ctyvalue.FromMap(r.Values), Facts: ctyvalue.FromMap(r.Facts),
	}
	for _, diff := range r.Diffs {
		result.Diffs = append(result.Diffs, module.Diff(diff))
	}
	for _, host := range r.AddHosts {
		result.AddHosts = append(result.AddHosts, module.NewHost{Name: host.Name, Groups: host.Groups, Vars: ctyvalue.FromMap(host.Vars)})
	}
	return result
}

func publicResult(r module.Result) modules.Result {
	result := modules.Result{
		Changed: r.Changed, Failed: r.Failed, Msg: r.Msg, Show: r.Show, Values: ctyvalue.ToMap(r.Values), Facts: ctyvalue.ToMap(r.Facts),
	}
	for _, diff := range r.Diffs {
		result.Diffs = append(result.Diffs, modules.Diff(diff))
	}
	for _, host := range r.AddHosts {
		result.AddHosts = append(result.AddHosts, modules.NewHost{Name: host.Name, Groups: host.Groups, Vars: ctyvalue.ToMap(host.Vars)})
	}
	return result
}
