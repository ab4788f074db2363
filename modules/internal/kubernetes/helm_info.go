package kubernetes

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) helmInfoModule() *module.Module {
	return &module.Module{
		Name:    "helm_info",
		Aliases: []string{"kubernetes.core.helm_info", "community.kubernetes.helm_info"},
		Summary: "Reads a release's newest revision into status, which is left out if there is none.",
		Args: slices.Concat([]module.Arg{
			module.Text("name", "The release's name.").AsRequired().WithAlias("release_name"),
			module.Text("release_namespace", "The release's namespace.").AsRequired().WithAlias("namespace"),
			module.CommaList("release_state", "The states that count, or all. By default deployed and failed."),
			module.Flag("get_all_values", false, "Give the chart's own values too."),
		}, helmClusterArgs()),
		Results: []string{"status"},
		Plan:    cs.planHelmInfo,
	}
}

func (cs *clusters) planHelmInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	info, err := cs.release(cluster, c.Args.String("release_namespace"), c.Args.String("name")).Latest(ctx)
	if info == nil || !isWantedState(c.Args.Strings("release_state"), info.Status) {
		return plan, err
	}
	values := info.Values
	if c.Args.Bool("get_all_values") {
		values = info.AllValues()
	}
	status := releaseStatus(c, info, values)
	status["manifest"] = shownObjects(c, info.Objects())
	status["hooks"] = shownObjects(c, info.Hooks())
	status["notes"] = value.String(info.Notes)
	plan.Set("status", value.Object(status))
	return plan, nil
}

func isWantedState(wanted []string, state string) bool {
	if len(wanted) == 0 {
		wanted = []string{"deployed", "failed"}
	}
	kind, _, _ := strings.Cut(state, "-") // pending stands for pending-install and its like
	return slices.Contains(wanted, "all") || slices.Contains(wanted, kind)
}

func shownObjects(c *module.Call, objects []*kube.Object) value.Value {
	var shown []value.Value
	for _, o := range objects {
		shown = append(shown, shownObject(c, o))
	}
	return value.List(shown...)
}
