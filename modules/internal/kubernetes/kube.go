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
			module.Path("src", "A file or folder on the control machine, looked for in files/; or a URL, with checksum."),
			module.Text("checksum", `The checksum of a URL in src, as "sha256:HEX".`).WithCheck(clusters.CheckChecksum),
			module.Path("kustomize", "A folder with a kustomization on the control machine, looked for in files/."),
			module.Path("filename", "A YAML file on the host."),
			module.Choice("state", "latest is the same as present.", "present", "latest", "absent"),
			module.OptionalFlag("wait", "Wait until the objects are ready, or gone. Without it, a role waits at its end if kube_wait_ready is on."),
			module.Flag("prune", true, "In a role, whether the objects become orphans in a run that does not apply them."),
			module.Duration("timeout", "How long to wait; by default kube_wait_timeout."),
		}, objectArgs("With kind and absent, the object to delete."))...),
		OneOf:   []string{"template", "manifest", "src", "kustomize", "filename", "kind"},
		Results: []string{"objects"},
		Check:   clusters.CheckApply,
		Plan:    clusters.PlanApply,
		Keeper:  clusters,
	}
}
