package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/node"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func (cs *clusters) nodeModule() *module.Module {
	return &module.Module{
		Name:    "kube_node",
		Summary: "Sets some of a node's labels and taints, and cordons it. Those not named are left alone.",
		Args: clusterArgs(
			module.Text("name", "The node; by default inventory_hostname, also under delegate_to."),
			module.Arg{Name: "labels", Type: schema.MapOf(schema.Any()), Doc: "Labels to set; null removes one."},
			module.TextList("taints", `Taints as kubectl writes them: "key=value:NoSchedule" sets one, and "key-" removes it.`).
				WithCheck(checkTaints),
			module.OptionalFlag("cordon", "Whether new pods are kept off it.")),
		Results: []string{"objects"},
		Plan:    cs.planNode,
	}
}

var taintForm = regexp.MustCompile(`^([^=:\s]+?)(?:=([^:\s]*))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?(-)?$`)

func planNodeEdit(ctx context.Context, c *module.Call, cluster *apply.Applier, edit node.Edit) (plan module.Plan, err error) {
	change, err := edit.Plan(ctx, cluster.Client)
	if err == nil {
		report(c, &plan.Result, []*kube.Change{change})
	}
	return plan, err
}

func (cs *clusters) planNode(ctx context.Context, c *module.Call) (module.Plan, error) {
	edit := node.Edit{Name: cmp.Or(c.Args.String("name"), c.InventoryHostname), Labels: map[string]*string{}}
	for key, label := range c.Args["labels"].Fields() {
		edit.Labels[key] = nil
		if !label.IsNull() {
			edit.Labels[key] = new(label.Text())
		}
	}
	for _, taint := range c.Args.Strings("taints") {
		match := taintForm.FindStringSubmatch(taint)
		edit.Taints = append(edit.Taints, node.Taint{Key: match[1], Value: match[2], Effect: match[3], Absent: match[4] != ""})
	}
	if c.Args.Has("cordon") {
		edit.Cordon = new(c.Args.Bool("cordon"))
	}
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return module.Plan{}, err
	}
	plan, err := planNodeEdit(ctx, c, cluster, edit)
	if !plan.Changed {
		return plan, err
	}
	return acting(ctx, c, plan, func(ctx context.Context, _ *module.Result) error { return edit.CarryOut(ctx, cluster.Client) })
}

// checkTaints refuses what kubectl would not take for a taint.
func checkTaints(taints value.Value) error {
	for _, taint := range taints.Texts() {
		if match := taintForm.FindStringSubmatch(taint); match == nil || match[3]+match[4] == "" {
			return fmt.Errorf(`%q is not like "key=value:NoSchedule" or "key-"`, taint)
		}
	}
	return nil
}
