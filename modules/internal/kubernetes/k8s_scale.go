package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/edit"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) k8sScaleModule() *module.Module {
	return &module.Module{
		Name:    "k8s_scale",
		Aliases: []string{"kubernetes.core.k8s_scale", "community.kubernetes.k8s_scale"},
		Summary: "Sets the replicas of workloads, or the parallelism of Jobs, as Ansible's module does.",
		Args: slices.Concat([]module.Arg{
			module.Number("replicas", "How many there are to be.").AsRequired(),
			module.Number("current_replicas", "Scale only an object that has this many now."),
			module.Text("resource_version", "Scale only an object that has this version."),
			module.Text("kind", "The kind, such as Deployment."),
			apiVersionArg(),
			module.Text("name", "The object. Without it, all that label_selectors pick."),
			module.Text("namespace", "Its namespace."),
			module.TextList("label_selectors", "Label selectors, which must all hold."),
			module.Anything("resource_definition", "Instead of kind and name, the object's manifest.").WithAlias("definition", "inline"),
			module.Path("src", "Or a file with that, on the task's host."),
			module.Flag("continue_on_error", false, "Go on after an object that fails, and put its error in the result."),
			module.Flag("wait", true, "Wait until a workload that was scaled is ready."),
			module.Duration("wait_timeout", "How long to wait.").WithDefault("20"),
			module.Duration("wait_sleep", "The pause between looks.").WithDefault("5"),
		}, k8sClusterArgs()),
		OneOf:   []string{"kind", "resource_definition", "src"},
		Results: []string{"result", "results", "duration", "error"},
		Plan:    cs.planScale,
	}
}

func scaleTarget(ctx context.Context, c *module.Call) (kube.Ref, error) {
	texts, err := definitionTexts(ctx, c)
	if err != nil {
		return kube.Ref{}, err
	}
	objects, err := manifest.ParseParts(slices.Concat(texts[:min(len(texts), 1)]...))
	if err != nil {
		return kube.Ref{}, err
	}
	if len(objects) == 0 {
		return kube.Ref{}, errors.New("the definition has no object")
	}
	manifest.Complete(objects[0], ref(c.Args))
	return kube.RefOf(objects[0]), nil
}

func (cs *clusters) planScale(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	target, err := scaleTarget(ctx, c)
	if err != nil {
		return plan, err
	}
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	if _, _, err := cluster.Locate(ctx, target); err != nil {
		return plan, missingKind(err)
	}
	var edits []edit.Edit
	var warnings []string
	err = cluster.EachPredicted(ctx, target, strings.Join(c.Args.Strings("label_selectors"), ","), "", func(live *kube.Object, _ bool) {
		e := edit.Scaling(kube.RefOf(live), c.Args.Int("replicas"))
		if why := whyNotScaled(c.Args, live); why != "" {
			warnings = append(warnings, why)
			e = edit.Scaling(kube.RefOf(live), edit.Replicas(live))
		}
		edits = append(edits, e)
	})
	if err != nil {
		return plan, err
	}
	if edits == nil && target.Name != "" {
		return plan, module.Missingf("there is no %s", target)
	}
	plan, err = planEdits(ctx, c, cluster, edits)
	warn(&plan.Result, warnings...)
	return withResultsOnTop(plan), err
}

func whyNotScaled(a module.Args, live *kube.Object) string {
	if a.Has("resource_version") && a.String("resource_version") != live.GetResourceVersion() {
		return fmt.Sprintf("%s is not scaled: its version is %s, not %s", kube.RefOf(live), live.GetResourceVersion(), a.String("resource_version"))
	}
	if a.Has("current_replicas") && a.Int("current_replicas") != edit.Replicas(live) {
		return fmt.Sprintf("%s is not scaled: it has %d replicas, not %d", kube.RefOf(live), edit.Replicas(live), a.Int("current_replicas"))
	}
	return ""
}

// withResultsOnTop puts the results for several objects where Ansible's k8s_scale has them.
func withResultsOnTop(plan module.Plan) module.Plan {
	lift := func(result *module.Result) {
		if each := result.Values["result"].Field("results"); each.IsList() {
			result.Values = map[string]value.Value{"results": each}
		}
	}
	lift(&plan.Result)
	if act := plan.Act; act != nil {
		plan.Act = func(ctx context.Context, result *module.Result) error {
			defer lift(result)
			return act(ctx, result)
		}
	}
	return plan
}
