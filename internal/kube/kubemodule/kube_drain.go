package kubemodule

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// PlanDrain implements the module kube_drain.
func (cs *Clusters) PlanDrain(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	drain := kube.Drain{
		Node: cmp.Or(c.Args.String("name"), c.InventoryHostname), PodSelector: c.Args.String("pod_selector"), GracePeriod: -1,
		Force: c.Args.Bool("force"), DeleteEmptyDir: c.Args.Bool("delete_emptydir_data"),
		IgnoreDaemonSets: c.Args.Bool("ignore_daemonsets"),
	}
	if c.Args.Has("grace_period") {
		drain.GracePeriod = c.Args.Int("grace_period")
	}
	client, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	cordon := kube.NodeEdit{Name: drain.Node, Cordon: new(true)}
	if plan, err = planNodeEdit(ctx, c, client, cordon); err != nil {
		return plan, err
	}
	pods, err := client.PodsToDrain(ctx, drain)
	var names []string
	for _, pod := range pods {
		names = append(names, pod.Namespace+"/"+pod.Name)
	}
	plan.Set("pods", value.Strings(names))
	if len(names) > 0 {
		plan.Changed = true
		plan.Msg = "evicted " + strings.Join(names, ", ")
	}
	if err != nil || !plan.Changed {
		return plan, err
	}
	return acting(ctx, c, plan, func(ctx context.Context, _ *module.Result) error {
		if err := client.EditNode(ctx, cordon); err != nil {
			return err
		}
		return client.Evict(ctx, drain)
	})
}
