package kubernetes

import (
	"errors"
	"slices"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func k8sModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "k8s",
		Aliases: []string{"kubernetes.core.k8s", "community.kubernetes.k8s"},
		Summary: "Makes, patches or deletes Kubernetes objects, as Ansible's module does. A definition may be only a part of its object. " +
			"Unlike kube, it keeps no record, so it finds no orphans.",
		Args: slices.Concat([]module.Arg{
			module.Anything("resource_definition", "An object, a list of objects, or YAML text.").WithAlias("definition", "inline"),
			module.Path("src", "A YAML file on the task's host, or a URL, which the control machine fetches."),
			module.Anything("template", "A template; or a map of its path and Jinja's settings; or a list of those."),
			module.Choice("state", "patched changes an object only if it is there.", "present", "absent", "patched"),
			module.Text("generate_name", "Instead of name, the start of one for the server to complete."),
			module.Flag("force", false, "Overwrite the whole object, instead of patching it."),
			module.Flag("apply", false, "Also remove the fields that the last apply had and this one lacks."),
			{Name: "server_side_apply", Type: schema.MapOf(schema.Any()), Doc: "With apply: field_manager, and perhaps force_conflicts."},
			module.CommaList("merge_type", "merge replaces lists whole. By default strategic-merge, for the kinds that have it.").
				WithCheck(func(v value.Value) error {
					if slices.ContainsFunc(v.Texts(), func(kind string) bool { return kind != "merge" && kind != "strategic-merge" }) {
						return errors.New("each must be merge or strategic-merge")
					}
					return nil
				}),
			module.Flag("append_hash", false, "End the name of a ConfigMap or Secret with a hash of its data."),
			module.Flag("delete_all", false, "With absent and no name, delete all objects of the kind.").WithAlias("all"),
			{Name: "delete_options", Type: schema.MapOf(schema.Any()),
				Doc: "The API's propagationPolicy, gracePeriodSeconds and preconditions."},
			module.Flag("continue_on_error", false, "Go on after an object that fails, and put its error in the result."),
		}, k8sArgs("The name, for an object that has none."), module.Unsupported("The API server validates each object.", "validate")),
		Results: []string{"result", "method", "duration", "error"},
		Check:   clusters.CheckK8s,
		Plan:    clusters.PlanK8s,
	}
}

func k8sInfoModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "k8s_info",
		Aliases: []string{"kubernetes.core.k8s_info", "community.kubernetes.k8s_info"},
		Summary: "Reads objects into resources, as Ansible's module does, and may wait for them.",
		Args:    append(k8sArgs("One object."), module.TextList("field_selectors", "Field selectors, which must all hold.")),
		Results: []string{"resources", "api_found"},
		Check:   clusters.CheckK8sInfo,
		Plan:    clusters.PlanK8sInfo,
	}
}

func k8sArgs(nameDoc string) []module.Arg {
	return slices.Concat([]module.Arg{
		module.Text("kind", "The kind, such as Deployment."),
		module.Text("api_version", "Its API version.").WithDefault("v1").WithAlias("api", "version"),
		module.Text("name", nameDoc),
		module.Text("namespace", "The namespace, for an object that names none."),
		module.TextList("label_selectors", "Label selectors, which must all hold."),
		module.TextList("hidden_fields", "Paths to leave out of the result, such as metadata.managedFields."),
		module.Flag("wait", false, "Wait until a workload is ready, any other object is there, or a deleted one is gone."),
		module.TextMap("wait_condition", "With wait, a condition to wait for instead: its type, and perhaps its status and reason."),
		module.Duration("wait_timeout", "How long to wait.").WithDefault("120"),
		module.Duration("wait_sleep", "The pause between looks.").WithDefault("5"),
		module.Anything("kubeconfig",
			"A kubeconfig's path, or its content as a map. In YAML the path is on the task's host, and in HCL as for kube."),
		module.Text("context", "The context in the kubeconfig."),
		module.Text("username", "A user for basic authentication."),
		module.Text("password", "Its password.").AsSecret(),
		module.Path("client_cert", "A client certificate's file, on the task's host.").WithAlias("cert_file"),
		module.Path("client_key", "Its key's file.").WithAlias("key_file"),
		module.Text("impersonate_user", "A user to act as."),
		module.TextList("impersonate_groups", "Its groups."),
		module.Ignored("persist_config", "a renewed token is saved only in a kubeconfig on the control machine."),
	}, serverArgs(), module.Unsupported("Set proxy-url in a kubeconfig on the control machine.", "proxy", "no_proxy", "proxy_headers"))
}

// serverArgs stand in for a kubeconfig, or override its settings.
func serverArgs() []module.Arg {
	return []module.Arg{
		module.Text("host", "The API server's URL. With api_key, no kubeconfig is needed."),
		module.Text("api_key", "A bearer token.").AsSecret(),
		module.Path("ca_cert", "The file of the API server's authority, on the task's host.").WithAlias("ssl_ca_cert"),
		module.OptionalFlag("validate_certs", "With false, do not check the API server's certificate.").WithAlias("verify_ssl"),
	}
}
