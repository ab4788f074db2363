package kubernetes

import (
	"slices"

	"github.com/runner/runner/internal/module"
)

func kubeModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube",
		Summary: "Applies Kubernetes objects with server-side apply, or deletes them. An object that already matches is not sent.",
		Args: clusterArgs(slices.Concat([]module.Arg{
			module.Path("template", "A template that renders YAML, looked for in templates/."),
			module.Anything("manifest", "YAML text, an object, or a list of objects."),
			module.Path("filename", "A YAML file on the host."),
			module.Choice("state", "latest is the same as present.", "present", "latest", "absent"),
			module.Flag("wait", false, "Wait until the objects are ready, or gone."),
			module.Duration("timeout", "How long to wait; by default kube_wait_timeout."),
		}, objectArgs("With kind and absent, the object to delete."))...),
		OneOf:   []string{"template", "manifest", "filename", "kind"},
		Results: []string{"objects"},
		Check:   clusters.CheckApply,
		Plan:    clusters.PlanApply,
		Keeper:  clusters,
	}
}
