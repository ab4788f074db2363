package control

import (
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
		Plan:   planAssert,
	}
}

func planAssert(_ context.Context, c *module.Call) (plan module.Plan, err error) {
	assertion, failed, err := failedAssertion(c.Args["that"])
	if err != nil {
		return plan, err
	}
	if failed {
		message := argOr(c.Args, "fail_msg", "Assertion failed")
		plan.SetAll(map[string]value.Value{"msg": message, "assertion": assertion, "evaluated_to": value.Bool(false)})
		plan.Failed = true
		plan.Msg = message.Text() + ": " + assertion.Text()
		return plan, nil
	}
	message := argOr(c.Args, "success_msg", "All assertions passed")
	plan.Set("msg", message)
	if c.Args.Has("success_msg") && !c.Args.Bool("quiet") {
		plan.Msg = message.Text()
		plan.Show = true
	}
	return plan, nil
}

func argOr(a module.Args, name, otherwise string) value.Value {
	if a.Has(name) {
		return a[name]
	}
	return value.String(otherwise)
}

// failedAssertion takes conditions that are already true or false. YAML's are texts, which its loader evaluates one by one.
// It passes a map with the first that does not hold as "assertion", or an empty map.
func failedAssertion(that value.Value) (assertion value.Value, failed bool, err error) {
	assertion, failed = that.Lookup("assertion")
	if failed || that.IsMap() && that.Len() == 0 {
		return assertion, failed, nil
	}
	conditions := []value.Value{that}
	if that.IsList() {
		conditions = that.Items()
	}
	for i, condition := range conditions {
		if holds, err := condition.ToBool(); !holds {
			return value.String(fmt.Sprintf("condition %d of %d", i+1, len(conditions))), true, err
		}
	}
	return value.Null(), false, nil
}
