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
		Guards:    true,
		Summary:   "Fails unless conditions hold. To refuse before anything is touched, use a variable's validation.",
		Args: []module.Arg{
			module.Anything("that", "A condition, or a list of them.").AsRequired().AsBare(module.BareConditions),
			module.Anything("fail_msg", "What to say when one does not hold.").WithAlias("msg"),
			module.Anything("success_msg", "What to say when all hold."),
			module.Flag("quiet", false, "Do not print success_msg."),
		},
		Probes: module.NoProbes,
		Plan:   planAssert,
	}
}

func planAssert(_ context.Context, c *module.Call) (plan module.Plan, err error) {
	failed, err := firstFailure(c.Args["that"])
	if err != nil {
		return plan, err
	}
	if failed != nil {
		message := argOr(c.Args, "fail_msg", "Assertion failed")
		plan.SetAll(map[string]value.Value{"msg": message, "assertion": failed.assertion, "evaluated_to": value.Bool(false)})
		plan.Failed = true
		plan.Msg = message.Text()
		if failed.isAsWritten || !c.Args.Has("fail_msg") {
			plan.Msg += ": " + failed.assertion.Text()
		}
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

// failure names an assertion that does not hold: as it was written, or else by its place in the list.
type failure struct {
	assertion   value.Value
	isAsWritten bool
}

// firstFailure takes conditions that are already true or false. YAML's are texts, which its loader evaluates one by one.
// It passes a map with the first that does not hold as "assertion", or an empty map.
func firstFailure(that value.Value) (*failure, error) {
	if assertion, failed := that.Lookup("assertion"); failed {
		return &failure{assertion: assertion, isAsWritten: true}, nil
	}
	if that.IsMap() && that.Len() == 0 {
		return nil, nil
	}
	conditions := []value.Value{that}
	if that.IsList() {
		conditions = that.Items()
	}
	for i, condition := range conditions {
		if holds, err := condition.ToBool(); !holds {
			return &failure{assertion: value.String(fmt.Sprintf("condition %d of %d", i+1, len(conditions)))}, err
		}
	}
	return nil, nil
}
