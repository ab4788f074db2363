package engine

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
	"github.com/runner/runner/modules"
	"github.com/runner/runner/modules/builtin"
)

// adapter brings modules of the public contract, whose values are cty's, to the engine's own.
type adapter struct {
	clusters module.Keeper
	builtin  map[string]*module.Module
}

// allModules returns the built-in modules, with fresh state, and then a program's own.
func allModules(own []*modules.Module) []*module.Module {
	all := builtin.Modules()
	a := &adapter{module.Named(all, "kube").Keeper, map[string]*module.Module{}}
	for _, m := range all {
		a.builtin[m.Name] = m
	}
	for _, m := range own {
		all = append(all, a.module(m))
	}
	return all
}

func (a *adapter) module(m *modules.Module) *module.Module {
	adapted := &module.Module{
		Name: m.Name, Summary: m.Summary, OneOf: m.OneOf, OpenArgs: m.OpenArgs, Results: m.Results, Offline: m.Offline, WritesHere: m.WritesHere,
		SetsVariables: m.OpenArgs && len(m.Args) == 0, Plan: a.planning(m.Plan),
	}
	if m.Check != nil {
		adapted.Check = func(c *module.Call) error { return m.Check(a.publicCall(c)) }
	}
	if m.Probes != nil {
		adapted.Probes = func(c *module.Call) []module.Probe { return m.Probes(a.publicCall(c)) }
	}
	if _, ok := m.Keeper.(interface{ StandsForBuiltin() }); ok {
		adapted.Keeper = a.clusters
	} else if m.Keeper != nil {
		adapted.Keeper = keeper{m.Keeper, a}
	}
	for _, arg := range m.Args {
		adapted.Args = append(adapted.Args, internalArg(arg))
	}
	return adapted
}

func internalArg(arg modules.Arg) module.Arg {
	adapted := module.Arg{
		Name: arg.Name, Aliases: arg.Aliases, Type: ctyvalue.FromType(arg.Type), Required: arg.Required, Default: ctyvalue.From(arg.Default),
		Choices: arg.Choices, Doc: arg.Doc, Secret: arg.Secret, Octal: strings.HasSuffix(arg.Name, "mode"),
	}
	if arg.Check != nil {
		adapted.Check = func(v value.Value) error { return arg.Check(ctyvalue.To(v)) }
	}
	return adapted
}

func (a *adapter) planning(plan func(context.Context, *modules.Call) (modules.Plan, error)) func(context.Context, *module.Call) (module.Plan, error) {
	return func(ctx context.Context, c *module.Call) (module.Plan, error) {
		planned, err := plan(ctx, a.publicCall(c))
		return internalPlan(planned), err
	}
}

// keeper is equal for two modules that share one, as the engine needs.
type keeper struct {
	modules.Keeper
	adapter *adapter
}

func (k keeper) FinishRole(ctx context.Context, c *module.Call) (module.Plan, error) {
	return k.adapter.planning(k.Keeper.FinishRole)(ctx, c)
}
