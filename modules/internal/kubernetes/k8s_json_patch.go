package kubernetes

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/kube/edit"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value/schema"
)

func (cs *clusters) k8sJSONPatchModule() *module.Module {
	return &module.Module{
		Name:    "k8s_json_patch",
		Aliases: []string{"kubernetes.core.k8s_json_patch"},
		Summary: "Applies a JSON patch to an object that exists, as Ansible's module does.",
		Args: slices.Concat([]module.Arg{
			module.Text("kind", "The kind, such as Deployment.").AsRequired(),
			apiVersionArg(),
			module.Text("name", "The object.").AsRequired(),
			module.Text("namespace", "Its namespace."),
			{Name: "patch", Type: schema.ListOf(schema.Any()), Required: true, Doc: "The operations, each with op and path."},
			hiddenFieldsArg(),
		}, k8sWaitArgs(), k8sClusterArgs()),
		Results: []string{"result", "duration"},
		Check:   func(c *module.Call) error { return checkAwaited(c.Args) },
		Plan:    cs.planJSONPatch,
	}
}

func (cs *clusters) planJSONPatch(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	patch := edit.Edit{Object: ref(c.Args).Object(), Method: edit.JSONPatch, Operations: []byte(c.Args["patch"].JSON())}
	return planEdits(ctx, c, cluster, []edit.Edit{patch})
}
