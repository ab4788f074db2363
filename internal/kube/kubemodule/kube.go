package kubemodule

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubesource"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// CheckApply finds the mistakes in a kube task and, in the walk, notes what it renders.
func (cs *Clusters) CheckApply(c *module.Call) error {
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
	} else if errors.Is(err, value.ErrUnknown) {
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

// CheckChecksum refuses what a download could not be compared with.
func (*Clusters) CheckChecksum(checksum value.Value) error {
	return kubesource.CheckChecksum(checksum.Text())
}

// PlanApply implements the module kube.
func (cs *Clusters) PlanApply(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	var objects []*kube.Object
	if !c.Args.Has("kind") {
		if objects, err = cs.objects(ctx, c); err != nil {
			return plan, err
		}
	}
	client, s, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		if _, err := cs.enterRole(ctx, c, client, s, nil); err != nil {
			return plan, err
		}
		return planDeletion(ctx, c, client, objects)
	}
	set, err := cs.enterRole(ctx, c, client, s, objects)
	if err != nil {
		return plan, err
	}
	saved, err := planSavedManifest(ctx, c, objects)
	if err != nil {
		return plan, err
	}
	return cs.planObjects(ctx, c, client, set, objects, saved)
}

// planObjects is the plan of any module that applies objects: under the record of set, if there is one, and waiting as the
// task's wait says. also holds the files that the task writes besides.
func (cs *Clusters) planObjects(
	ctx context.Context, c *module.Call, client *kube.Client, set *kube.ApplySet, objects []*kube.Object, also []module.FileChange,
) (plan module.Plan, err error) {
	applying, err := client.PlanApply(ctx, objects, set)
	if errors.Is(err, kube.ErrNoKind) {
		return plan, module.Missing(err.Error())
	} else if err != nil {
		return plan, err
	}
	vars := variables{env: c.Env}
	waitsNow, byDefault := waiting(c, &vars)
	wait := func(ctx context.Context, now bool) error {
		refs := kube.Unready(applying.Changes)
		if len(refs) == 0 || c.Checking {
			return nil
		} else if now {
			return client.WaitReady(ctx, refs)
		} else if byDefault {
			cs.waitAtEndOfRole(c, client, refs)
		}
		return nil
	}
	describe := func(result *module.Result) {
		report(c, result, applying.Changes)
		result.Changed = result.Changed || len(also) > 0
	}
	plan.Files = also
	describe(&plan.Result)
	writes := kube.AnyChange(applying.Changes)
	if vars.err != nil || !writes && (!waitsNow || len(kube.Unready(applying.Changes)) == 0) {
		return plan, errors.Join(vars.err, wait(ctx, false))
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) error {
		if writes {
			err := client.Apply(ctx, applying)
			if describe(result); err != nil {
				return err
			}
		}
		return wait(ctx, waitsNow)
	})
}

func planDeletion(ctx context.Context, c *module.Call, client *kube.Client, objects []*kube.Object) (plan module.Plan, err error) {
	var refs []kube.Ref
	if c.Args.Has("kind") {
		refs = append(refs, ref(c.Args))
	}
	for _, o := range objects {
		refs = append(refs, kube.RefOf(o))
	}
	changes, err := client.PlanDelete(ctx, refs)
	if err != nil {
		return plan, err
	}
	if report(c, &plan.Result, changes); !plan.Changed && !c.Args.Bool("wait") {
		return plan, nil
	}
	return acting(ctx, c, plan, func(ctx context.Context, _ *module.Result) error {
		return client.Delete(ctx, changes, c.Args.Bool("wait"))
	})
}
