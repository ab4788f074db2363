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

// allModules returns the built-in modules, with fresh state, and then a program's own.
func allModules(own []*modules.Module) []*module.Module {
	all := builtin.Modules()
	for _, m := range own {
		all = append(all, internalModule(m))
	}
	return all
}

func publicCall(c *module.Call) *modules.Call {
	return &modules.Call{Call: c, Args: ctyvalue.ToMap(c.Args)}
}

func internalModule(m *modules.Module) *module.Module {
	converted := &module.Module{
		Name: m.Name, Summary: m.Summary, OneOf: m.OneOf, OpenArgs: m.OpenArgs, Results: m.Results,
		ReturnsFacts: m.ReturnsFacts, WritesHere: m.WritesHere,
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) { return m.Plan(ctx, publicCall(c)) },
	}
	if m.Check != nil {
		converted.Check = func(c *module.Call) error { return m.Check(publicCall(c)) }
	}
	if m.Probes != nil {
		converted.Probes = func(c *module.Call) []module.Probe { return m.Probes(publicCall(c)) }
	}
	for _, arg := range m.Args {
		converted.Args = append(converted.Args, internalArg(arg))
	}
	return converted
}

func internalArg(arg modules.Arg) module.Arg {
	converted := module.Arg{
		Name: arg.Name, Aliases: arg.Aliases, Type: ctyvalue.FromType(arg.Type), Required: arg.Required, Default: ctyvalue.From(arg.Default),
		Choices: arg.Choices, Doc: arg.Doc, Secret: arg.Secret, Octal: strings.HasSuffix(arg.Name, "mode"),
	}
	if arg.Check != nil {
		converted.Check = func(v value.Value) error { return arg.Check(ctyvalue.To(v)) }
	}
	return converted
}
