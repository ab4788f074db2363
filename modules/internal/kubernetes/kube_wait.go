package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/runner/runner/internal/kube/wait"
	"github.com/runner/runner/internal/module"
)

func (cs *clusters) waitModule() *module.Module {
	return &module.Module{
		Name:    "kube_wait",
		Summary: "Watches objects until they are ready, or meet a condition.",
		Args: clusterArgs(append(objectArgs("The object."),
			module.Text("selector", "Instead of name, a label selector. At least one object must match."),
			module.Text("condition", `A condition to wait for, as "Available" or "Ready=False".`),
			module.TextMap("fields", `Or a value, as { "status.phase" = "Running" }. Any one of these, or the condition, is enough.`),
			module.TextMap("at_least", `Numbers that must all be reached too, as { "status.readyReplicas" = 3 }.`),
			module.Number("count", "With selector, how many objects must be there. By default all that match."),
			module.Flag("ignore_generation", false, "Judge condition, fields and at_least even if status.observedGeneration lags."),
			module.TextMap("fail_fields", "Values that mean it has failed for good."),
			module.Choice("state", "With absent, wait until they are gone.", "present", "absent"),
			module.Duration("timeout", "How long to wait; by default kube_wait_timeout."))...),
		OneOf: []string{"name", "selector"},
		Check: checkWait,
		Plan:  cs.planWait,
	}
}

func waitGoal(args module.Args) (goal wait.Goal, err error) {
	goal = wait.Goal{
		Absent: args.String("state") == "absent", Condition: args.String("condition"), Selector: args.String("selector"),
		Fields: args.StringMap("fields"), FailFields: args.StringMap("fail_fields"), AtLeast: map[string]int64{},
		Count: args.Int("count"), IgnoreGeneration: args.Bool("ignore_generation"),
	}
	if args.Has("count") && (goal.Count < 1 || goal.Selector == "" || goal.Absent) {
		return goal, errors.New(`count must be 1 or more, and goes with selector and state = "present"`)
	}
	for path, text := range args.StringMap("at_least") {
		goal.AtLeast[path], err = strconv.ParseInt(text, 10, 64)
		if err != nil {
			return goal, fmt.Errorf("at_least needs a whole number for %s, not %q", path, text)
		}
	}
	return goal, nil
}

func checkWait(c *module.Call) error {
	_, err := waitGoal(c.Args)
	return cmp.Or(needKind(c), err)
}

func (cs *clusters) planWait(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	goal, err := waitGoal(c.Args)
	if err != nil {
		return plan, err
	}
	done, err := wait.Reached(ctx, cluster.Client, ref(c.Args), goal)
	if !done {
		plan.Unpredictable, plan.InCheckMode = true, func(context.Context) error { return nil }
		plan.Act = func(ctx context.Context, _ *module.Result) error {
			return wait.For(ctx, cluster.Client, ref(c.Args), goal)
		}
	}
	return plan, err
}
