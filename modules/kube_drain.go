package modules

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/value"
)

func (b builtin) KubeDrain() *Module {
	cs := b.clusters
	return &Module{
		Name:    "kube_drain",
		Summary: "Cordons a node and evicts its pods, as kubectl drain does, honouring disruption budgets.",
		Args: clusterArgs(
			text("name", "The node; by default the host's inventory name."),
			duration("timeout", "How long it may take; by default kube_wait_timeout."),
			flag("ignore_daemonsets", true, "Leave the pods of DaemonSets where they are."),
			flag("delete_emptydir_data", false, "Evict pods with emptyDir volumes too, losing that data."),
			flag("force", false, "Evict pods that no controller would make again."),
			number("grace_period", "Seconds for each pod to stop; by default its own."),
			text("pod_selector", "Evict only the pods with these labels.")),
		Results: []string{"objects", "pods"},
		Plan:    cs.planDrain,
	}
}

func (cs *clusters) planDrain(ctx context.Context, c *Call) (plan Plan, err error) {
	drain := kube.Drain{
		Node: cmp.Or(c.Args.String("name"), c.Hostname), PodSelector: c.Args.String("pod_selector"), GracePeriod: -1,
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
		plan.Rehearse = rehearsed
		plan.Act = func(ctx context.Context, _ *Result) error {
			if _, err := client.Lock(ctx); err != nil {
				return err
			} else if err := client.EditNode(ctx, cordon); err != nil {
				return err
			}
			return client.Evict(ctx, drain)
		}
	}
	return plan, err
}
