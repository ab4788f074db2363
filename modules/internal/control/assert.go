package control

import (
	"cmp"
	"context"
	"fmt"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func assertModule() *module.Module {
	return &module.Module{
		Name:      "assert",
		OnlyTells: true,
		Summary:   "Fails unless conditions hold. To refuse before anything is touched, use a variable's validation.",
		Args: []module.Arg{
			module.Anything("that", "A condition, or a list of them.").AsRequired(),
			module.Anything("fail_msg", "What to say when one does not hold.").WithAlias("msg"),
			module.Anything("success_msg", "What to say when all hold."),
			module.Flag("quiet", false, "Do not print success_msg."),
		},
		Probes: module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			if c.Ansible {
				return module.Plan{Result: assertAsAnsible(c)}, nil
			}
			conditions := []value.Value{c.Args["that"]}
			if conditions[0].IsList() {
				conditions = conditions[0].Items()
			}
			for i, condition := range conditions {
				if holds, err := condition.ToBool(); !holds {
					plan.Failed = true
					plan.Msg = cmp.Or(c.Args.String("fail_msg"), fmt.Sprintf("assertion %d of %d does not hold", i+1, len(conditions)))
					return plan, err
				}
			}
			plan.Msg = c.Args.String("success_msg")
			plan.Show = c.Args.Has("success_msg") && !c.Args.Bool("quiet")
			return plan, nil
		},
	}
}

// assertAsAnsible takes that as the front end for YAML gives it: a map with the first assertion that does not hold, if there is one.
func assertAsAnsible(c *module.Call) (result module.Result) {
	assertion, failed := c.Args["that"].Lookup("assertion")
	name, message := "success_msg", value.String("All assertions passed")
	if failed {
		name, message = "fail_msg", value.String("Assertion failed")
	}
	if c.Args.Has(name) {
		message = c.Args[name]
	}
	result.Set("msg", message)
	if failed {
		result.SetAll(map[string]value.Value{"assertion": assertion, "evaluated_to": value.Bool(false)})
		result.Failed, result.Msg = true, message.Text()+": "+assertion.Text()
	} else if c.Args.Has(name) && !c.Args.Bool("quiet") {
		result.Msg, result.Show = message.Text(), true
	}
	return result
}
