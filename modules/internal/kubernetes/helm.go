package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/helm/release"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func (cs *clusters) helmModule() *module.Module {
	return &module.Module{
		Name:    "helm",
		Aliases: []string{"kubernetes.core.helm", "community.kubernetes.helm"},
		Summary: "Renders a Helm chart and applies its objects as kube does, with the chart's hooks around any change. " +
			"Each revision is stored as Helm stores it. A release that already matches is not written to.",
		Args: slices.Concat([]module.Arg{
			module.Text("name", "The release's name.").AsRequired().WithAlias("release_name"),
			module.Text("release_namespace", "The release's namespace.").AsRequired().WithAlias("namespace"),
			module.Choice("state", "absent uninstalls the release, and needs no chart.", "present", "absent").WithAlias("release_state"),
			module.Path("chart_ref", "A folder or archive on the control machine, REPOSITORY/CHART, a name in chart_repo_url, "+
				"an archive's URL, or oci://…."),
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
			module.Flag("reuse_values", false, "Put the task's values over those of the deployed revision, and keep its chart's defaults."),
			module.Flag("reset_then_reuse_values", false, "The same, but with the defaults of the task's chart."),
			module.OptionalFlag("reset_values", "true drops the deployed revision's values, also in a take-over, and wins over reuse_values. "+
				"false keeps them if the task has none."),
			module.Flag("skip_schema_validation", false, "Do not check the values against values.schema.json."),
			module.Flag("create_namespace", false, "Make release_namespace if it is not there."),
			module.Flag("skip_crds", false, "Leave out the chart's crds/."),
			module.Flag("disable_hook", false, "Run no hooks."),
			module.Flag("take_ownership", false, "As if kube_take_over named the release."),
			module.Flag("adopt", false, "Go on from a release that the helm program has installed. It is on by default in YAML.").
				WithAnsibleDefault(value.Bool(true)),
			module.Flag("prune", false, "Delete the objects that the chart no longer renders, as Helm does. It is on by default in YAML.").
				WithAnsibleDefault(value.Bool(true)),
			module.Flag("atomic", false, "Roll back an install or upgrade that fails. It implies wait."),
			ignoreFieldsArg(),
			module.TextMap("rotate", `Passwords to make anew, as { "SECRET/KEY" = "any text" }. Each is, whenever its text changes.`),
			module.Number("history_max", "How many revisions to keep: 10 by default, and all with 0."),
			module.Flag("purge", true, "With false, an uninstall keeps the release's revisions."),
			module.OptionalFlag("wait", "Wait until the objects are ready, before the later hooks. "+
				"Left out in a role, kube_wait_ready decides whether the role waits at its end.").WithAnsibleDefault(value.Bool(false)),
			module.Duration("timeout", "How long to wait for each hook, and for readiness; by default kube_wait_timeout.").
				WithAlias("wait_timeout"),
		}, helmClusterArgs(),
			module.Unsupported("A release that has failed or is uninstalled is installed again without it.", "replace"),
			module.Unsupported("To allow replacing objects, give the variable helm_replace.", "force"),
			module.Unsupported("Use kube_patches.", "post_renderer")),
		Results: []string{"objects", "hooks", "revision", "status", "stdout", "stderr"},
		Check:   cs.checkHelm,
		Prepare: cs.prepareHelm,
		Plan:    cs.planHelm,
		Keeper:  cs,
	}
}

func helmClusterArgs() []module.Arg {
	return append([]module.Arg{
		module.Anything("kubeconfig", "A kubeconfig on the control machine, from inventory_dir; or its content as a map. "+
			"With on_host, the path is on the task's host.").WithAlias("kubeconfig_path"),
		module.Text("context", "The context in the kubeconfig.").WithAlias("kube_context"),
		onHostArg(),
		module.Ignored("binary_path", "no helm program is run."),
	}, serverArgs()...)
}

func checkHelmArgs(a module.Args) error {
	isNamespace, _ := regexp.MatchString(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, a.String("release_namespace"))
	isChecksum, _ := regexp.MatchString(`^sha256:[[:xdigit:]]{64}$`, a.String("checksum"))
	switch {
	case !isNamespace:
		return fmt.Errorf("release_namespace %q is not the name of a namespace", a.String("release_namespace"))
	case a.Has("checksum") && !isChecksum:
		return errors.New(`checksum must be "sha256:" and the hexadecimal digest`)
	case a.String("state") != "absent" && !a.Has("chart_ref"):
		return errors.New("chart_ref is required, unless state is absent")
	case a.Has("repo_username") != a.Has("repo_password"):
		return errors.New("repo_username and repo_password go together")
	case a.Int("history_max") < 0:
		return errors.New("history_max cannot be negative")
	case a.Has("kubeconfig") && a.String("kubeconfig") == "":
		return errors.New("kubeconfig cannot be empty")
	}
	for target, text := range a.StringMap("rotate") {
		if strings.Count(target, "/") != 1 || text == "" {
			return fmt.Errorf(`rotate takes entries such as "SECRET/KEY" = "any text", and %q is none`, target)
		}
	}
	return chart.CheckReleaseName(a.String("name"))
}

// apartFromRole keeps a release out of its role's record, if the cluster depends on the task's own
// environment or server. It could not be reached again when the role ends.
func apartFromRole(c *module.Call) *module.Call {
	if !c.Args.Bool("on_host") && !c.Args.Has("host") {
		return c
	}
	apart := *c
	apart.Role = nil
	return &apart
}

// checkHelm finds the mistakes in a helm task. In the walk it gets the chart, and renders it without a cluster.
func (cs *clusters) checkHelm(c *module.Call) error {
	c = apartFromRole(c)
	if err := checkHelmArgs(c.Args); err != nil || c.Host != nil || c.Args.String("state") == "absent" {
		return err
	}
	from := chart.Source{Ref: c.Args.String("chart_ref"), Repository: c.Args.String("chart_repo_url")}
	_, _, mayBeInRepository := chart.SplitRef(from.Ref)
	readsFiles := from.IsLocal() && !mayBeInRepository || c.Args["values_files"].Len() > 0
	if readsFiles && c.Args.Bool("on_host") && !c.Env.IsLocal() {
		return module.NotSupported("Ansible reads a chart's folder and values_files on the task's host, and runner on the control machine. " +
			"Run the task on localhost, or give chart_repo_url and values")
	}
	// Also outside a role, so that a role which had the release before does not uninstall it.
	marker, err := markerOf(c)
	if err == nil {
		err = cs.expect(c, []*kube.Object{marker})
	}
	if err == nil && (c.Role == nil || !c.Role.Absent) {
		err = cs.previewChart(c)
	}
	if errors.Is(err, value.ErrUnknown) || errors.Is(err, chart.ErrNeedsCluster) {
		c.Env.Unrendered()
		return nil
	}
	return err
}

// prepareHelm gets and renders a chart for checkHelm, which reports any mistake.
func (cs *clusters) prepareHelm(c *module.Call) {
	if checkHelmArgs(c.Args) == nil && c.Args.String("state") != "absent" && (!c.Args.Bool("on_host") || c.Env.IsLocal()) {
		_, _ = cs.renderOffline(c)
	}
}

func (cs *clusters) planHelm(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	c = apartFromRole(c)
	cluster, s, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	r := cs.release(cluster, c.Args.String("release_namespace"), c.Args.String("name"))
	vars := variables{env: c.Env}
	setOptions(c, r, &vars)
	waitsNow, byDefault := waiting(c, &vars)
	r.Wait = waitsNow || r.Atomic
	marker, err := cs.planMarker(ctx, c, cluster, s)
	err = errors.Join(vars.err, err)
	if err != nil {
		return plan, err
	}
	planned, err := cs.planRelease(ctx, c, r)
	if errors.Is(err, client.ErrNoKind) || errors.Is(err, release.ErrNoNamespace) {
		return plan, module.Missing(err.Error())
	}
	if err != nil {
		return plan, err
	}
	return cs.carryRelease(ctx, c, planned, marker, byDefault && !r.Wait)
}

// carryRelease makes a task's plan of a release's. With waitsInRole, the task's role waits for the objects at its end.
func (cs *clusters) carryRelease(
	ctx context.Context, c *module.Call, planned *release.Plan, marker markerPlan, waitsInRole bool,
) (plan module.Plan, err error) {
	waitLater := func() {
		if waitsInRole && !c.CheckMode {
			cs.waitAtEndOfRole(c, marker.cluster, planned.Unready())
		}
	}
	describe := func(result *module.Result) { reportRelease(c, result, planned, marker.changes()) }
	describe(&plan.Result)
	if configured := planned.Chart(); configured != nil {
		plan.Binds = map[string]string{"the chart and its values": configured.Fingerprint()}
	}
	if !plan.Changed && !planned.Waits() {
		waitLater()
		return plan, nil
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) error {
		defer describe(result)
		if planned.LostValues != "" && !c.CheckMode {
			c.Env.Notice(planned.LostValues) // a warning comes only when the task has ended
		}
		if err := marker.before(ctx); err != nil {
			return err
		}
		if err := planned.Apply(ctx); err != nil {
			return err
		}
		waitLater()
		return marker.after(ctx)
	})
}

func setOptions(c *module.Call, r *release.Release, vars *variables) {
	const revisionsKept = 10
	a := c.Args
	r.TakeOver = a.Bool("take_ownership") || slices.Contains(vars.get("kube_take_over").Texts(), r.Name)
	r.Adopt = a.Bool("adopt")
	r.DropValues = a.Bool("reset_values")
	r.Replace = strings.Split(vars.text("helm_replace"), ",")
	r.Rotate = a.StringMap("rotate")
	r.CreateNamespace = a.Bool("create_namespace")
	r.NoHooks = a.Bool("disable_hook")
	r.Prune = c.Prune || a.Bool("prune")
	r.Atomic = a.Bool("atomic")
	r.KeepHistory = !a.Bool("purge") && a.String("state") == "absent"
	r.HistoryMax = revisionsKept
	if a.Has("history_max") {
		r.HistoryMax = a.Int("history_max")
	}
	r.Ignoring = func(o *kube.Object) *kube.Object { return ignoring(c, o) }
}

type releaseKey struct{ cluster, namespace, name string }

func (cs *clusters) release(cluster *apply.Applier, namespace, name string) *release.Release {
	turn, _ := cs.helm.turns.LoadOrStore(releaseKey{cluster.ID, namespace, name}, &release.Turn{})
	return &release.Release{Cluster: cluster, Name: name, Namespace: namespace, Turn: turn.(*release.Turn)}
}

// wish is what one host wants of a release.
type wish struct{ host, chartAndValues string }

func (cs *clusters) planRelease(ctx context.Context, c *module.Call, r *release.Release) (*release.Plan, error) {
	if c.Args.String("state") == "absent" {
		return r.PlanUninstall(ctx)
	}
	wanted, err := cs.wantedChart(ctx, c)
	if err != nil {
		return nil, err
	}
	type taskKey struct {
		releaseKey
		where string
	}
	own := wish{c.InventoryHostname, wanted.chart.String() + wanted.values.Digest()}
	first, _ := cs.helm.wishes.LoadOrStore(taskKey{releaseKey{r.Cluster.ID, r.Namespace, r.Name}, c.Where.String()}, own)
	if first := first.(wish); first.host != own.host && first.chartAndValues != own.chartAndValues {
		return nil, fmt.Errorf("%s and %s want the release %s with different values, so each would undo the other. Run it on one host",
			first.host, own.host, r)
	}
	r.Configure = func(previous chart.Stored) (*chart.Configured, error) { return cs.configure(c, wanted, previous) }
	r.Render = func(ctx context.Context, configured *chart.Configured, options chart.Options) (*chart.Rendered, error) {
		options.SkipCRDs = c.Args.Bool("skip_crds")
		rendered, err := configured.Render(ctx, options)
		return cs.adjust(c, rendered, err)
	}
	return r.PlanInstall(ctx)
}
