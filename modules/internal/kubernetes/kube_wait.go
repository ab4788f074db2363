package kubernetes

import "github.com/runner/runner/internal/module"

func waitModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube_wait",
		Summary: "Watches objects until they are ready, or meet a condition.",
		Args: clusterArgs(append(objectArgs("The object."),
			module.Text("selector", "Instead of name, a label selector. At least one object must match."),
			module.Text("condition", `A condition to wait for, as "Available" or "Ready=False".`),
			module.TextMap("fields", `Or a value, as { "status.phase" = "Running" }. Any one of these, or the condition, is enough.`),
			module.TextMap("at_least", `Numbers that must all be reached too, as { "status.readyReplicas" = 3 }.`),
			module.Number("count", "With selector, how many objects must be there. By default all that match."),
			module.Flag("ignore_generation", false, "Judge condition, fields and at_least even if status.observedGeneration lags."),
			module.TextMap("fail_fields", "Values that mean it has failed for good."),
			module.Choice("state", "With absent, wait until they are gone.", "present", "absent"),
			module.Duration("timeout", "How long to wait; by default kube_wait_timeout."))...),
		OneOf: []string{"name", "selector"},
		Check: clusters.CheckWait,
		Plan:  clusters.PlanWait,
	}
}
