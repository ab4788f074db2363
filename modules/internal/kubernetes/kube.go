package kubernetes

import (
	"context"
	"errors"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/wait"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) kubeModule() *module.Module {
	return &module.Module{
		Name:    "kube",
		Summary: "Applies Kubernetes objects with server-side apply, or deletes them. An object that already matches is not sent.",
		Args: clusterArgs(slices.Concat([]module.Arg{
			module.Path("template", "A template that renders YAML, looked for in templates/."),
			module.Anything("manifest", "YAML text, an object, or a list of objects."),
			module.Path("src", "A file or folder on the control machine, looked for in files/; or a URL, with checksum."),
			module.Text("checksum", `The checksum of a URL in src, as "sha256:HEX".`).WithCheck(checkChecksum),
			module.Path("kustomize", "A folder with a kustomization on the control machine, looked for in files/."),
			module.Path("filename", "A YAML file on the host."),
			module.Choice("state", "latest is the same as present.", "present", "latest", "absent"),
			module.OptionalFlag("wait", "Wait until the objects are ready, or gone. Without it, a role waits at its end if kube_wait_ready is on."),
			module.Flag("prune", true, "In a role, whether the objects become orphans in a run that does not apply them."),
			ignoreFieldsArg(),
			module.Duration("timeout", "How long to wait; by default kube_wait_timeout."),
		}, objectArgs("With kind and absent, the object to delete."))...),
		OneOf:   []string{"template", "manifest", "src", "kustomize", "filename", "kind"},
		Results: []string{"objects"},
		Check:   cs.checkKube,
		Plan:    cs.planKube,
		Keeper:  cs,
	}
}

// checkKube finds the mistakes in a kube task and, in the walk, notes what it renders.
func (cs *clusters) checkKube(c *module.Call) error {
	absent, isURL := c.Args.String("state") == "absent", source.IsURL(c.Args.String("src"))
	switch {
	case c.Args.Has("kind") && (!absent || c.Args.String("name") == ""):
		return errors.New(`kind goes with name and state = "absent"`)
	case isURL && !c.Args.Has("checksum"):
		return errors.New(`a URL in src needs checksum = "sha256:HEX"`)
	case !isURL && c.Args.Has("checksum"):
		return errors.New("checksum goes with a URL in src")
	case c.Args.Has("kind") || c.Host != nil:
		return nil
	}
	var objects []*kube.Object
	err := value.ErrUnknown
	if !c.Args.Has("filename") {
		objects, err = cs.objects(context.Background(), c)
	}
	if absent {
		return err
	}
	if errors.Is(err, value.ErrUnknown) {
		c.Env.Unrendered()
	} else if err == nil {
		preview(c, objects)
		err = cs.expect(c, objects)
	}
	if err != nil {
		cs.noteUnrendered(c)
	}
	return err
}

// checkChecksum refuses what a download could not be compared with.
func checkChecksum(checksum value.Value) error {
	return download.CheckChecksum(checksum.Text())
}

func (cs *clusters) planKube(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	var objects []*kube.Object
	if !c.Args.Has("kind") {
		objects, err = cs.objects(ctx, c)
		if err != nil {
			return plan, err
		}
	}
	cluster, s, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		if _, err := cs.enterRole(ctx, c, cluster, s, nil); err != nil {
			return plan, err
		}
		return planDeletion(ctx, c, cluster, objects)
	}
	set, err := cs.enterRole(ctx, c, cluster, s, objects)
	if err != nil {
		return plan, err
	}
	saved, err := planSavedManifest(ctx, c, objects)
	if err != nil {
		return plan, err
	}
	return cs.planObjects(ctx, c, cluster, set, objects, saved)
}

// planObjects is the plan of any module that applies objects: under the record of set, if there is one, and waiting as the
// task's wait says. also holds the files that the task writes besides.
func (cs *clusters) planObjects(
	ctx context.Context, c *module.Call, cluster *apply.Applier, set *apply.Set, objects []*kube.Object, also []module.FileChange,
) (plan module.Plan, err error) {
	applying, err := cluster.PlanApply(ctx, objects, set)
	if err != nil {
		return plan, missingKind(err)
	}
	vars := variables{env: c.Env}
	waitsNow, byDefault := waiting(c, &vars)
	awaitReady := func(ctx context.Context, now bool) error {
		refs := wait.Unready(applying.Changes())
		if len(refs) == 0 || c.CheckMode {
			return nil
		}
		if now {
			return wait.Ready(ctx, cluster.Client, refs)
		}
		if byDefault {
			cs.waitAtEndOfRole(c, cluster, refs)
		}
		return nil
	}
	describe := func(result *module.Result) {
		report(c, result, applying.Changes())
		result.Changed = result.Changed || len(also) > 0
	}
	plan.Files = also
	describe(&plan.Result)
	writes := kube.AnyChange(applying.Changes())
	mustWait := waitsNow && len(wait.Unready(applying.Changes())) > 0
	if vars.err != nil || !writes && !mustWait {
		return plan, errors.Join(vars.err, awaitReady(ctx, false))
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) error {
		if writes {
			err := cluster.Apply(ctx, applying)
			describe(result)
			if err != nil {
				return err
			}
		}
		return awaitReady(ctx, waitsNow)
	})
}

func planDeletion(ctx context.Context, c *module.Call, cluster *apply.Applier, objects []*kube.Object) (plan module.Plan, err error) {
	var refs []kube.Ref
	if c.Args.Has("kind") {
		refs = append(refs, ref(c.Args))
	}
	for _, o := range objects {
		refs = append(refs, kube.RefOf(o))
	}
	changes, err := cluster.PlanDelete(ctx, refs)
	if err != nil {
		return plan, err
	}
	report(c, &plan.Result, changes)
	if !plan.Changed && !c.Args.Bool("wait") {
		return plan, nil
	}
	return acting(ctx, c, plan, func(ctx context.Context, _ *module.Result) error {
		return cluster.Delete(ctx, changes, c.Args.Bool("wait"))
	})
}
