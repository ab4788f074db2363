package control

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func debugModule() *module.Module {
	return &module.Module{
		Name:      "debug",
		OnlyTells: true,
		Summary:   "Prints a value.",
		Args: []module.Arg{
			module.Anything("msg", "Any value. A list or map is shown as JSON.").OrNull(),
			module.Anything("var", "A variable, or its name as a string. A map of one entry is shown as name: value.").AsBare(module.BareVariable),
			module.Number("verbosity", "Print only with at least this many -v."),
		},
		Check:  func(c *module.Call) error { return c.Args.AtMostOne("msg", "var") },
		Probes: module.NoProbes,
		Plan:   planDebug,
	}
}

func planDebug(_ context.Context, c *module.Call) (plan module.Plan, err error) {
	verbosity, err := c.Env.Variable("ansible_verbosity")
	if err != nil {
		return plan, err
	}
	if c.Args.Int("verbosity") > int(verbosity.AsFloat()) {
		plan.Declined = true
		plan.SetText("skipped_reason", "Verbosity threshold not met.")
		return plan, nil
	}
	plan.Show = true
	if name, v, isNamed := namedValue(c, c.Args["var"]); isNamed {
		plan.Msg = name + ": " + v.Text()
		plan.Set(name, v)
		return plan, nil
	}
	message, isGiven := c.Args["msg"]
	if !isGiven {
		message = value.String("Hello world!")
	}
	if c.Args.Has("var") {
		message = c.Args["var"]
	}
	plan.Msg = message.Text()
	plan.Set("msg", message)
	return plan, nil
}

// namedValue takes the name of a variable, or a map of one entry. YAML's loader passes var so, with the expression as the key.
func namedValue(c *module.Call, given value.Value) (name string, v value.Value, isNamed bool) {
	if given.IsMap() && given.Len() == 1 {
		return given.Keys()[0].Text(), given.Values()[0], true
	}
	if !given.IsString() {
		return "", given, false
	}
	keys := strings.Split(given.AsString(), ".")
	v, err := c.Env.Variable(keys[0])
	for i := 1; i < len(keys) && err == nil; i++ {
		v, err = v.Step(value.String(keys[i]), "")
	}
	if err != nil || v.IsNull() {
		return "", given, false
	}
	return given.AsString(), v.Force(), true
}
