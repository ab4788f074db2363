package kubemodule

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

var taintForm = regexp.MustCompile(`^([^=:\s]+?)(?:=([^:\s]*))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?(-)?$`)

func planNodeEdit(ctx context.Context, c *module.Call, client *kube.Client, edit kube.NodeEdit) (plan module.Plan, err error) {
	change, err := client.PlanNode(ctx, edit)
	if err == nil {
		report(c, &plan.Result, []*kube.Change{change})
	}
	return plan, err
}

// PlanNode implements the module kube_node.
func (cs *Clusters) PlanNode(ctx context.Context, c *module.Call) (module.Plan, error) {
	edit := kube.NodeEdit{Name: cmp.Or(c.Args.String("name"), c.InventoryHostname), Labels: map[string]*string{}}
	for key, label := range c.Args["labels"].Fields() {
		edit.Labels[key] = nil
		if !label.IsNull() {
			edit.Labels[key] = new(label.Text())
		}
	}
	for _, taint := range c.Args.Strings("taints") {
		match := taintForm.FindStringSubmatch(taint)
		edit.Taints = append(edit.Taints, kube.Taint{Key: match[1], Value: match[2], Effect: match[3], Absent: match[4] != ""})
	}
	if c.Args.Has("cordon") {
		edit.Cordon = new(c.Args.Bool("cordon"))
	}
	client, _, err := cs.connect(ctx, c)
	if err != nil {
		return module.Plan{}, err
	}
	plan, err := planNodeEdit(ctx, c, client, edit)
	if !plan.Changed {
		return plan, err
	}
	return acting(ctx, c, plan, func(ctx context.Context, _ *module.Result) error { return client.EditNode(ctx, edit) })
}

// CheckTaints refuses what kubectl would not take for a taint.
func (*Clusters) CheckTaints(taints value.Value) error {
	for _, taint := range taints.Texts() {
		if match := taintForm.FindStringSubmatch(taint); match == nil || match[3]+match[4] == "" {
			return fmt.Errorf(`%q is not like "key=value:NoSchedule" or "key-"`, taint)
		}
	}
	return nil
}
