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
			module.Anything("msg", "Any value. A list or map is shown as JSON."),
			module.Anything("var", "A variable, or its name as a string."),
			module.Number("verbosity", "Print only with at least this many -v."),
		},
		Check:  func(c *module.Call) error { return c.Args.AtMostOne("msg", "var") },
		Probes: module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			if c.Ansible {
				return debugAsAnsible(c)
			}
			shown := c.Args["msg"]
			if c.Args.Has("var") {
				shown = namedOrItself(c, c.Args["var"])
			}
			verbosity, err := c.Env.Variable("ansible_verbosity")
			if c.Args.Int("verbosity") <= int(verbosity.AsFloat()) {
				plan.Msg, plan.Show = shown.Text(), true
			}
			return plan, err
		},
	}
}

// debugAsAnsible takes var as the front end for YAML gives it: a map of the expression to its value.
func debugAsAnsible(c *module.Call) (plan module.Plan, err error) {
	verbosity, err := c.Env.Variable("ansible_verbosity")
	if c.Args.Int("verbosity") > int(verbosity.AsFloat()) {
		plan.Declined = true
		plan.SetText("skipped_reason", "Verbosity threshold not met.")
		return plan, err
	}
	message := value.String("Hello world!")
	if c.Args.Has("msg") {
		message = c.Args["msg"]
	}
	plan.Msg, plan.Show = message.Text(), true
	for expression, v := range c.Args["var"].Sorted() {
		plan.Msg = expression + ": " + v.Text()
		plan.Set(expression, v)
	}
	if !c.Args.Has("var") {
		plan.Set("msg", message)
	}
	return plan, err
}

func namedOrItself(c *module.Call, given value.Value) value.Value {
	keys := strings.Split(given.Text(), ".")
	v, err := c.Env.Variable(keys[0])
	for i := 1; i < len(keys) && err == nil; i++ {
		v, err = v.Step(value.String(keys[i]), "")
	}
	if err != nil || v.IsNull() {
		return given
	}
	return v.Force()
}
