package kubernetes

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func helmModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "helm",
		Aliases: []string{"kubernetes.core.helm", "community.kubernetes.helm"},
		Summary: "Renders a Helm chart and applies its objects as kube does, with the chart's hooks around any change. " +
			"A release that already matches is not written to.",
		Args: slices.Concat([]module.Arg{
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
				"Left out in a role, kube_wait_ready decides whether the role waits at its end.").WithAnsibleDefault(value.Bool(false)),
			module.Duration("timeout", "How long to wait for each hook, and for readiness; by default kube_wait_timeout.").
				WithAlias("wait_timeout"),
			module.Path("kubeconfig", "A kubeconfig on the control machine, from inventory_dir. In YAML it is on the task's host.").
				WithAlias("kubeconfig_path"),
			module.Text("context", "The context in the kubeconfig.").WithAlias("kube_context"),
			onlyTrue("reset_values", "A release always gets just the values that its task gives."),
			onlyTrue("purge", "An uninstalled release leaves no record."),
			module.Ignored("binary_path", "no helm program is run."),
			module.Ignored("history_max", "only the last revision is recorded."),
		}, serverArgs(),
			module.Unsupported("Give all of the release's values in the task.", "reuse_values", "reset_then_reuse_values"),
			module.Unsupported("A release that fails stays as it is, and the next run goes on from there.", "atomic", "replace"),
			module.Unsupported("To allow replacing objects, name the release in kube_take_over.", "force"),
			module.Unsupported("Use kube_patches.", "post_renderer")),
		Results: []string{"objects", "hooks", "revision", "status"},
		Check:   clusters.CheckHelm,
		Plan:    clusters.PlanHelm,
		Keeper:  clusters,
	}
}

// onlyTrue declares a flag of Ansible's whose default is all that there is here.
func onlyTrue(name, why string) module.Arg {
	return module.OptionalFlag(name, "Only true. "+why).WithCheck(func(v value.Value) error {
		if !v.IsTrue() {
			return module.Lacking("false is not supported. " + strings.TrimSuffix(why, "."))
		}
		return nil
	})
}
