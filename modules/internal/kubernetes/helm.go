package kubernetes

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/schema"
)

func helmModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name: "helm",
		Summary: "Renders a Helm chart and applies its objects as kube does, with the chart's hooks around any change. " +
			"A release that already matches is not written to.",
		Args: []module.Arg{
			module.Text("name", "The release's name.").AsRequired().WithAlias("release_name"),
			module.Text("release_namespace", "The release's namespace.").AsRequired().WithAlias("namespace"),
			module.Choice("state", "absent uninstalls the release, and needs no chart.", "present", "absent").WithAlias("release_state"),
			module.Path("chart_ref", "A folder or archive on the control machine, a name in chart_repo_url, an archive's URL, or oci://…."),
			module.Path("chart_repo_url", "The repository that has the chart."),
			module.Text("chart_version", "One version, which is then cached, or a range. By default the newest."),
			module.Text("checksum", `"sha256:" and the digest that the chart's archive must have.`),
			module.Flag("dependency_update", false, "Fetch a folder's dependencies afresh, whatever Chart.lock and charts/ hold.").
				WithAlias("dep_up"),
			module.Flag("update_repo_cache", false, "Has no effect: the index is read whenever the version is not pinned and cached."),
			module.Text("repo_username", "The login for the repository or registry. A registry's may also be in Docker's configuration."),
			module.Text("repo_password", "Its password.").AsSecret(),
			module.Flag("pass_credentials", false, "Give the login also to other hosts, which the index or a dependency names."),
			module.Path("chart_ca_cert", "A file with more authorities to trust for the repository or registry."),
			module.Flag("insecure_skip_tls_verify", false, "Do not check the repository's certificate.").WithAlias("skip_tls_certs_check"),
			module.Flag("plain_http", false, "Allow a registry without TLS."),
			module.TextList("values_files", "Files of values on the control machine, which may be vaults. A later one wins."),
			module.Anything("values", "A map of values, which wins over values_files. null removes a default.").WithAlias("release_values"),
			{Name: "set_values", Type: schema.ListOf(schema.MapOf(schema.String())),
				Doc: `As helm's --set, and wins over values. Each has a value such as "a.b=c", and may have a value_type: raw, string or json.`},
			module.Flag("skip_schema_validation", false, "Do not check the values against values.schema.json."),
			module.Flag("create_namespace", false, "Make release_namespace if it is not there."),
			module.Flag("skip_crds", false, "Leave out the chart's crds/."),
			module.Flag("disable_hook", false, "Run no hooks."),
			module.Flag("take_ownership", false, "As if kube_take_over named the release."),
			module.OptionalFlag("wait", "Wait until the objects are ready, before the later hooks. "+
				"Left out in a role, kube_wait_ready decides whether the role waits at its end."),
			module.Duration("timeout", "How long to wait for each hook, and for readiness; by default kube_wait_timeout.").WithAlias("wait_timeout"),
			module.Path("kubeconfig", "A kubeconfig on the control machine, from inventory_dir.").WithAlias("kubeconfig_path"),
			module.Text("context", "The context in the kubeconfig.").WithAlias("kube_context"),
		},
		Results: []string{"objects", "hooks", "revision"},
		Check:   clusters.CheckHelm,
		Plan:    clusters.PlanHelm,
		Keeper:  clusters,
	}
}
