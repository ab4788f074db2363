package modules

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value/ctyvalue"
	"github.com/runner/runner/modules/builtin"
)

// Builtin returns the built-in modules. Their functions work on the calls that the engine makes, so a module of
// your own can hand its call on to one of them.
func Builtin() (all []*Module) {
	for _, m := range builtin.Modules() {
		all = append(all, publicModule(m))
	}
	return all
}

// builtinEnv is the side of the engine's Env that reaches the run's own built-in modules.
type builtinEnv interface {
	CheckBuiltin(name string, c *Call) error
	ProbeBuiltin(name string, c *Call) []Probe
	PlanBuiltin(ctx context.Context, name string, c *Call) (Plan, error)
}

func publicModule(m *module.Module) *Module {
	public := &Module{
		Name: m.Name, Summary: m.Summary, OneOf: m.OneOf, OpenArgs: m.OpenArgs, Results: m.Results, Offline: m.Offline, WritesHere: m.WritesHere,
		Plan: func(ctx context.Context, c *Call) (Plan, error) {
			return c.Env.(builtinEnv).PlanBuiltin(ctx, m.Name, c)
		},
	}
	if m.Check != nil {
		public.Check = func(c *Call) error { return c.Env.(builtinEnv).CheckBuiltin(m.Name, c) }
	}
	if m.Probes != nil {
		public.Probes = func(c *Call) []Probe { return c.Env.(builtinEnv).ProbeBuiltin(m.Name, c) }
	}
	if m.Keeper != nil {
		public.Keeper = builtinKeeper{}
	}
	for _, arg := range m.Args {
		public.Args = append(public.Args, publicArg(arg))
	}
	return public
}

func publicArg(arg module.Arg) Arg {
	public := Arg{
		Name: arg.Name, Aliases: arg.Aliases, Type: ctyvalue.ToType(arg.Type), Required: arg.Required, Choices: arg.Choices, Doc: arg.Doc,
		Secret: arg.Secret,
	}
	if !arg.Default.IsNull() {
		public.Default = ctyvalue.To(arg.Default)
	}
	if arg.Check != nil {
		public.Check = func(v cty.Value) error { return arg.Check(ctyvalue.From(v)) }
	}
	return public
}

// builtinKeeper stands for the keeper of the run's own Kubernetes modules, which the engine puts in its place.
type builtinKeeper struct{}

func (builtinKeeper) StandsForBuiltin() {}
func (builtinKeeper) Review() []string  { return nil }
func (builtinKeeper) Close()            {}

func (builtinKeeper) FinishRole(context.Context, *Call) (Plan, error) { return Plan{}, nil }
