package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/edit"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func (cs *clusters) k8sModule() *module.Module {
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
		Check:   checkK8s,
		Plan:    cs.planK8s,
	}
}

func k8sArgs(nameDoc string) []module.Arg {
	return slices.Concat([]module.Arg{
		module.Text("kind", "The kind, such as Deployment."),
		apiVersionArg(),
		module.Text("name", nameDoc),
		module.Text("namespace", "The namespace, for an object that names none."),
		module.TextList("label_selectors", "Label selectors, which must all hold."),
		hiddenFieldsArg(),
	}, k8sWaitArgs(), k8sClusterArgs())
}

func apiVersionArg() module.Arg {
	return module.Text("api_version", "Its API version.").WithDefault("v1").WithAlias("api", "version")
}

func hiddenFieldsArg() module.Arg {
	return module.TextList("hidden_fields", "Paths to leave out of the result, such as metadata.managedFields.")
}

func k8sWaitArgs() []module.Arg {
	return []module.Arg{
		module.Flag("wait", false, "Wait until a workload is ready, any other object is there, or a deleted one is gone."),
		module.TextMap("wait_condition", "With wait, a condition to wait for instead: its type, and perhaps its status and reason."),
		module.Duration("wait_timeout", "How long to wait.").WithDefault("120"),
		module.Duration("wait_sleep", "The pause between looks.").WithDefault("5"),
	}
}

func k8sClusterArgs() []module.Arg {
	return slices.Concat([]module.Arg{
		module.Anything("kubeconfig",
			"A kubeconfig's path, or its content as a map. With on_host the path is on the task's host, and otherwise as for kube."),
		module.Text("context", "The context in the kubeconfig."),
		onHostArg(),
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

func editOf(a module.Args, o *kube.Object) edit.Edit {
	e := edit.Edit{Object: o, OnlyIfThere: a.String("state") == "patched" && !a.Bool("apply"), Deletion: []byte(a["delete_options"].JSON())}
	switch onServer := module.Args(a["server_side_apply"].Fields()); {
	case a.String("state") == "absent":
		e.Method = edit.Remove
	case a.Bool("apply") && a.Has("server_side_apply"):
		e.Method, e.Manager = edit.ApplyOnServer, onServer.String("field_manager")
		e.Force, _ = onServer["force_conflicts"].ToBool()
	case a.Bool("apply"):
		e.Method = edit.ApplyHere
	case a.Bool("force"):
		e.Method = edit.Overwrite
	case slices.Index(a.Strings("merge_type"), "merge") == 0:
		e.Method = edit.MergeWholeLists
	}
	return e
}

// methodName is Ansible's word for what was done.
func methodName(e edit.Edit, change *edit.Change) string {
	switch {
	case e.Method == edit.Remove:
		return "delete"
	case e.Method == edit.ApplyHere || e.Method == edit.ApplyOnServer:
		return "apply"
	case !change.Existed():
		return "create"
	case e.Method == edit.Overwrite:
		return "replace"
	}
	return "update"
}

// edited is one object's part of a k8s task.
type edited struct {
	edit.Edit
	change *edit.Change
	// awaited is the object once a wait is over.
	awaited *kube.Object
	seconds int
	err     error
}

func (e *edited) describe(c *module.Call) map[string]value.Value {
	fields := map[string]value.Value{
		"changed": value.Bool(e.change.Action.Changes()), "result": shownObject(c, cmp.Or(e.awaited, e.change.Outcome())),
	}
	if e.err != nil {
		fields["error"] = value.FromGo(map[string]any{"msg": e.err.Error()})
	} else if e.change.Existed() || !e.OnlyIfThere {
		fields["method"] = value.String(methodName(e.Edit, e.change))
	}
	if c.Args.Bool("wait") && !c.CheckMode {
		fields["duration"] = value.Int(e.seconds)
	}
	return fields
}

func describeEdits(c *module.Call, result *module.Result, edits []*edited) {
	var changes []*kube.Change
	var each []value.Value
	for _, e := range edits {
		changes = append(changes, &e.change.Change)
		each = append(each, value.Object(e.describe(c)))
		if e.OnlyIfThere && !e.change.Existed() && e.err == nil {
			warn(result, e.change.Ref.String()+" is not there, and the state patched does not make it")
		}
	}
	report(c, result, changes)
	result.Values = map[string]value.Value{"result": value.FromGo(map[string]any{"results": value.List(each...)})}
	if len(edits) == 1 {
		result.Values = edits[0].describe(c)
		delete(result.Values, "changed")
	}
}

func (cs *clusters) planK8s(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	objects, err := definitions(ctx, c)
	if err != nil {
		return plan, err
	}
	cluster, _, err := cs.connect(ctx, c)
	if err == nil {
		objects, err = selectObjects(ctx, c, cluster, objects)
	}
	if err != nil {
		return plan, err
	}
	var wanted []edit.Edit
	for _, o := range objects {
		wanted = append(wanted, editOf(c.Args, o))
	}
	return planEdits(ctx, c, cluster, wanted)
}

// planEdits takes the objects one by one, since each may need those before it.
func planEdits(ctx context.Context, c *module.Call, cluster *apply.Applier, wanted []edit.Edit) (plan module.Plan, err error) {
	var edits []*edited
	for _, one := range wanted {
		e := &edited{Edit: one}
		e.change, e.err = e.Plan(ctx, cluster.Client)
		// What follows a change is planned again once that is made, and may then succeed.
		if e.err != nil && !plan.Changed && !c.Args.Bool("continue_on_error") {
			return plan, missingKind(e.err)
		}
		edits = append(edits, e)
		plan.Changed = plan.Changed || e.change.Action.Changes()
	}
	describeEdits(c, &plan.Result, edits)
	if !plan.Changed && !c.Args.Bool("wait") {
		return plan, nil
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) error {
		for i, e := range edits {
			e.carryOutAndWait(ctx, c, cluster)
			if e.err != nil && !c.Args.Bool("continue_on_error") {
				describeEdits(c, result, edits[:i+1])
				return missingKind(e.err)
			}
		}
		describeEdits(c, result, edits)
		return nil
	})
}

func (e *edited) carryOutAndWait(ctx context.Context, c *module.Call, cluster *apply.Applier) {
	e.change, e.err = e.Plan(ctx, cluster.Client)
	if e.err == nil {
		e.err = e.CarryOut(ctx, cluster.Client, e.change)
	}
	if e.err != nil || !c.Args.Bool("wait") || c.CheckMode || e.change.Outcome() == nil {
		return
	}
	if e.Method == edit.Scale && (!e.change.Action.Changes() || e.change.Ref.IsJob()) {
		return
	}
	start := time.Now()
	found, err := await(ctx, c, cluster, e.change.Ref, e.Method == edit.Remove)
	e.seconds = int(time.Since(start).Seconds())
	e.err = err
	if len(found) > 0 {
		e.awaited = found[0]
	}
}

// selectObjects applies label_selectors: to the objects to write, or to the cluster's for a deletion that names none.
func selectObjects(ctx context.Context, c *module.Call, cluster *apply.Applier, given []*kube.Object) (objects []*kube.Object, err error) {
	selector, absent := strings.Join(c.Args.Strings("label_selectors"), ","), c.Args.String("state") == "absent"
	for _, o := range given {
		picked, errSelector := manifest.HasLabels(o, selector)
		switch {
		case errSelector != nil:
			return nil, fmt.Errorf("label_selectors: %w", errSelector)
		case absent && o.GetName() == "":
			err = cmp.Or(err, cluster.Each(ctx, kube.RefOf(o), selector, "", func(live *kube.Object) { objects = append(objects, live) }))
		case absent || picked:
			objects = append(objects, o)
		}
	}
	return objects, err
}
