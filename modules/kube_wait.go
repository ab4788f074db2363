package modules

import (
	"context"

	"github.com/runner/runner/internal/kube"
)

func (b builtin) KubeWait() *Module {
	cs := b.clusters
	return &Module{
		Name:    "kube_wait",
		Summary: "Watches objects until they are ready, or meet a condition.",
		Args: clusterArgs(append(objectArgs("The object."),
			text("selector", "Instead of name, a label selector. At least one object must match."),
			text("condition", `A condition to wait for, as "Available" or "Ready=False".`),
			textMap("fields", `Or a value, as { "status.phase" = "Running" }. Any one of these, or the condition, is enough.`),
			textMap("fail_fields", "Values that mean it has failed for good."),
			choice("state", "With absent, wait until they are gone.", "present", "absent"),
			duration("timeout", "How long to wait; by default kube_wait_timeout."))...),
		OneOf: []string{"name", "selector"},
		Check: needKind,
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			client, _, err := cs.connect(ctx, c)
			if err != nil {
				return plan, err
			}
			goal := kube.Goal{
				Absent: c.Args.String("state") == "absent", Condition: c.Args.String("condition"), Selector: c.Args.String("selector"),
				Fields: c.Args.StringMap("fields"), FailFields: c.Args.StringMap("fail_fields"),
			}
			done, err := client.Reached(ctx, c.Args.ref(), goal)
			if !done {
				plan.Unpredictable, plan.Rehearse = true, rehearsed
				plan.Act = func(ctx context.Context, _ *Result) error { return client.Wait(ctx, c.Args.ref(), goal) }
			}
			return plan, err
		},
	}
}
