package plugins

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// callModule runs a module for an action plug-in. A module that fails is a result, which the plug-in may deal with.
func (a *action) callModule(ctx context.Context, c module.Call, body value.Value) (value.Value, error) {
	name := body.Field("name").AsString()
	m, err := a.Module(name)
	if err != nil {
		return value.Null(), module.NotSupportedf("%s calls the module %s: %v", a.plugin, name, err)
	}
	if m.Offline {
		return value.Null(), a.unsupported("calls " + name + " as a module")
	}
	c.CheckMode = body.Field("check_mode").IsTrue()
	c.CheckRun = c.CheckRun && c.CheckMode
	c.Args, err = arguments(m, &c, body.Field("args"))
	var result module.Result
	if err == nil {
		result, err = carryOut(ctx, m, &c)
	}
	if transport.IsUnreachable(err) || errors.Is(err, errors.ErrUnsupported) || ctx.Err() != nil {
		return value.Null(), errors.Join(err, context.Cause(ctx))
	}
	if err != nil {
		result.Failed = true
		result.Msg = err.Error()
	}
	return answerOf(result), nil
}

func arguments(m *module.Module, c *module.Call, given value.Value) (module.Args, error) {
	args := module.Args{}
	for name, v := range given.Sorted() {
		arg, declared := m.Arg(name)
		if !declared && !m.OpenArgs {
			return nil, fmt.Errorf("Unsupported parameters for (%s) module: %s", m.Name, name)
		}
		if arg.Secret {
			v = c.Env.Secrets().Mark(v)
		}
		converted, err := arg.Convert(v, c.Where)
		if err != nil {
			return nil, err
		}
		if !converted.IsNull() || !declared {
			args[arg.Name] = converted
		}
	}
	problems := m.CheckGiven(c.Where, args.Has, args.Has)
	for _, arg := range m.Args {
		if !args.Has(arg.Name) && !arg.Default.IsNull() {
			args[arg.Name] = arg.Default
		}
	}
	return args, problems.Err()
}

func carryOut(ctx context.Context, m *module.Module, c *module.Call) (module.Result, error) {
	if m.Check != nil {
		if err := m.Check(c); err != nil {
			return module.Result{}, err
		}
	}
	plan, err := m.Plan(ctx, c)
	if err != nil {
		return module.Result{Values: plan.Values}, err
	}
	if c.CheckMode && plan.Unpredictable {
		return module.Result{Declined: true, Msg: "Check mode is not supported for this task.", Values: plan.Values}, nil
	}
	if c.CheckMode {
		return plan.Result, nil
	}
	if len(plan.Files) > 0 {
		err = c.Host.Apply(ctx, plan.Files...)
	}
	if err == nil && plan.Act != nil {
		err = plan.Act(ctx, &plan.Result)
	}
	return plan.Result, err
}

// answerOf is a result as a Python module would have printed it.
func answerOf(result module.Result) value.Value {
	fields := map[string]value.Value{"changed": value.Bool(result.Changed)}
	if result.Msg != "" {
		fields["msg"] = value.String(result.Msg)
	}
	maps.Copy(fields, result.Values)
	_, hasStatus := fields["rc"]
	if result.Failed || hasStatus {
		fields["failed"] = value.Bool(result.Failed)
	}
	if result.Declined {
		fields["skipped"] = value.Bool(true)
	}
	if result.HostFacts != nil {
		fields["ansible_facts"] = value.Object(result.HostFacts)
	}
	if len(result.Warnings) > 0 {
		fields["warnings"] = value.Strings(result.Warnings)
	}
	if len(result.Diffs) > 0 {
		fields["diff"] = diffsOf(result.Diffs)
	}
	return value.Object(fields)
}

func diffsOf(diffs []module.Diff) value.Value {
	var all []value.Value
	for _, diff := range diffs {
		all = append(all, value.Object(map[string]value.Value{
			"before": value.String(diff.Before), "after": value.String(diff.After),
			"before_header": value.String(diff.Name), "after_header": value.String(diff.Name),
		}))
	}
	return value.List(all...)
}
