package kubernetes

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/kube/node"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) drainModule() *module.Module {
	return &module.Module{
		Name:    "kube_drain",
		Summary: "Cordons a node and evicts its pods, as kubectl drain does, honouring disruption budgets.",
		Args: clusterArgs(
			module.Text("name", "The node; by default inventory_hostname, also under delegate_to."),
			module.Duration("timeout", "How long it may take; by default kube_wait_timeout."),
			module.Flag("ignore_daemonsets", true, "Leave the pods of DaemonSets where they are."),
			module.Flag("delete_emptydir_data", false, "Evict pods with emptyDir volumes too, losing that data."),
			module.Flag("force", false, "Evict pods that no controller would make again."),
			module.Number("grace_period", "Seconds for each pod to stop; by default its own."),
			module.Text("pod_selector", "Evict only the pods with these labels.")),
		Results: []string{"objects", "pods"},
		Plan:    cs.planDrain,
	}
}

func (cs *clusters) planDrain(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	drain := node.Drain{
		Node: cmp.Or(c.Args.String("name"), c.InventoryHostname), PodSelector: c.Args.String("pod_selector"), GracePeriod: -1,
		Force: c.Args.Bool("force"), DeleteEmptyDir: c.Args.Bool("delete_emptydir_data"),
		IgnoreDaemonSets: c.Args.Bool("ignore_daemonsets"),
	}
	if c.Args.Has("grace_period") {
		drain.GracePeriod = c.Args.Int("grace_period")
	}
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	cordon := node.Edit{Name: drain.Node, Cordon: new(true)}
	plan, err = planNodeEdit(ctx, c, cluster, cordon)
	if err != nil {
		return plan, err
	}
	pods, err := drain.Pods(ctx, cluster.Client)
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
		if err := cordon.CarryOut(ctx, cluster.Client); err != nil {
			return err
		}
		return drain.Evict(ctx, cluster.Client)
	})
}
