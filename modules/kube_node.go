package modules

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/value"
)

var taintForm = regexp.MustCompile(`^([^=:\s]+?)(?:=([^:\s]*))?(?::(NoSchedule|PreferNoSchedule|NoExecute))?(-)?$`)

func (b builtin) KubeNode() *Module {
	cs := b.clusters
	return &Module{
		Name:    "kube_node",
		Summary: "Sets some of a node's labels and taints, and cordons it. Those not named are left alone.",
		Args: clusterArgs(
			text("name", "The node; by default the host's inventory name."),
			Arg{Name: "labels", Type: cty.Map(cty.DynamicPseudoType), Doc: "Labels to set; null removes one."},
			list("taints", `Taints as kubectl writes them: "key=value:NoSchedule" sets one, and "key-" removes it.`).checked(func(v cty.Value) error {
				for _, taint := range v.Elements() {
					if match := taintForm.FindStringSubmatch(taint.AsString()); match == nil || match[3]+match[4] == "" {
						return fmt.Errorf(`%q is not like "key=value:NoSchedule" or "key-"`, taint.AsString())
					}
				}
				return nil
			}),
			optionalFlag("cordon", "Whether new pods are kept off it.")),
		Results: []string{"objects"},
		Plan: func(ctx context.Context, c *Call) (Plan, error) {
			edit := kube.NodeEdit{Name: cmp.Or(c.Args.String("name"), c.Hostname), Labels: map[string]*string{}}
			for key, label := range value.Fields(c.Args["labels"]) {
				edit.Labels[key] = nil
				if !label.IsNull() {
					edit.Labels[key] = new(value.Text(label))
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
				return Plan{}, err
			}
			return planNodeEdit(ctx, c, client, edit)
		},
	}
}

func planNodeEdit(ctx context.Context, c *Call, client *kube.Client, edit kube.NodeEdit) (plan Plan, err error) {
	change, err := client.PlanNode(ctx, edit)
	if err != nil {
		return plan, err
	}
	c.report(&plan.Result, []*kube.Change{change})
	if plan.Changed {
		plan.Rehearse = rehearsed
		plan.Act = func(ctx context.Context, _ *Result) error {
			if _, err := client.Lock(ctx); err != nil {
				return err
			}
			return client.EditNode(ctx, edit)
		}
	}
	return plan, nil
}
