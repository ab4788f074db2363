package modules

import (
	"cmp"
	"context"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

func (builtin) Assert() *Module {
	return &Module{
		Name:    "assert",
		Summary: "Fails unless conditions hold. To refuse before anything is touched, use a variable's validation.",
		Args: []Arg{
			anything("that", "A condition, or a list of them.").required(),
			text("fail_msg", "What to say when one does not hold.").alias("msg"),
			text("success_msg", "What to say when all hold."),
		},
		Probes: noProbes,
		Plan: func(_ context.Context, c *Call) (plan Plan, err error) {
			conditions := []cty.Value{c.Args["that"]}
			if value.IsList(conditions[0]) {
				conditions = conditions[0].AsValueSlice()
			}
			for i, condition := range conditions {
				if holds, err := value.Bool(condition); !holds {
					plan.Failed = true
					plan.Msg = cmp.Or(c.Args.String("fail_msg"), fmt.Sprintf("assertion %d of %d does not hold", i+1, len(conditions)))
					return plan, err
				}
			}
			plan.Msg = c.Args.String("success_msg")
			plan.Show = c.Args.Has("success_msg")
			return plan, nil
		},
	}
}

// noProbes lets the engine look ahead past a task that does not touch the host.
func noProbes(*Call) []Probe { return []Probe{} }
