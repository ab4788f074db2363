package kubemodule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

func waitGoal(args module.Args) (goal kube.Goal, err error) {
	goal = kube.Goal{
		Absent: args.String("state") == "absent", Condition: args.String("condition"), Selector: args.String("selector"),
		Fields: args.StringMap("fields"), FailFields: args.StringMap("fail_fields"), AtLeast: map[string]int64{},
		Count: args.Int("count"), IgnoreGeneration: args.Bool("ignore_generation"),
	}
	if args.Has("count") && (goal.Count < 1 || goal.Selector == "" || goal.Absent) {
		return goal, errors.New(`count must be 1 or more, and goes with selector and state = "present"`)
	}
	for path, text := range args.StringMap("at_least") {
		if goal.AtLeast[path], err = strconv.ParseInt(text, 10, 64); err != nil {
			return goal, fmt.Errorf("at_least needs a whole number for %s, not %q", path, text)
		}
	}
	return goal, nil
}

// CheckWait implements the module kube_wait.
func (cs *Clusters) CheckWait(c *module.Call) error {
	_, err := waitGoal(c.Args)
	return cmp.Or(needKind(c), err)
}

// PlanWait implements the module kube_wait.
func (cs *Clusters) PlanWait(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	client, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	goal, err := waitGoal(c.Args)
	if err != nil {
		return plan, err
	}
	done, err := client.Reached(ctx, ref(c.Args), goal)
	if !done {
		plan.Unpredictable, plan.Rehearse = true, func(context.Context) error { return nil }
		plan.Act = func(ctx context.Context, _ *module.Result) error { return client.Wait(ctx, ref(c.Args), goal) }
	}
	return plan, err
}
