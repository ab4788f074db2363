package modules

import (
	"context"
	"errors"
	"slices"

	"github.com/runner/runner/internal/kube"
)

func (b builtin) Kube() *Module {
	cs := b.clusters
	return &Module{
		Name:    "kube",
		Summary: "Applies Kubernetes objects with server-side apply, or deletes them. An object that already matches is not sent.",
		Args: clusterArgs(slices.Concat([]Arg{
			pathArg("template", "A template that renders YAML, looked for in templates/."),
			anything("manifest", "YAML text, an object, or a list of objects."),
			pathArg("filename", "A YAML file on the host."),
			choice("state", "latest is the same as present.", "present", "latest", "absent"),
			flag("wait", false, "Wait until the objects are ready, or gone."),
			duration("timeout", "How long to wait; by default kube_wait_timeout."),
		}, objectArgs("With kind and absent, the object to delete."))...),
		OneOf:   []string{"template", "manifest", "filename", "kind"},
		Results: []string{"objects"},
		Check:   cs.checkManifest,
		Plan:    cs.planManifest,
		Keeper:  cs,
	}
}

func (cs *clusters) planManifest(ctx context.Context, c *Call) (plan Plan, err error) {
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
	owner, err := cs.enter(ctx, c, client, s)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		return planDeletion(ctx, c, client, objects)
	}
	changes, err := client.PlanApply(ctx, objects, owner)
	if errors.Is(err, kube.ErrNoKind) {
		return plan, missing(err.Error())
	} else if err != nil {
		return plan, err
	}
	owner.Rendered(changes)
	c.report(&plan.Result, changes)
	if writes, waits := plan.Changed, c.Args.Bool("wait") && len(kube.Unready(changes)) > 0; writes || waits {
		plan.Rehearse = func(ctx context.Context) error { return client.Rehearse(ctx, changes, owner) }
		saved := func() bool { return len(plan.Files) > 0 }
		plan.Act = func(ctx context.Context, result *Result) (err error) {
			if writes {
				changes, err = applyChanges(ctx, client, owner, objects, changes)
				c.report(result, changes)
				result.Changed = result.Changed || saved()
			}
			if err == nil && c.Args.Bool("wait") {
				err = client.WaitReady(ctx, kube.Unready(changes))
			}
			return err
		}
	}
	err = planSavedManifest(ctx, c, &plan, objects)
	return plan, err
}

func applyChanges(ctx context.Context, client *kube.Client, owner *kube.Install, objects []*kube.Object, changes []*kube.Change) ([]*kube.Change, error) {
	fresh, err := client.Lock(ctx)
	owner.Forget()
	if fresh {
		// Another run may have been at work until a moment ago.
		changes, err = client.PlanApply(ctx, objects, owner)
	}
	if err == nil {
		err = client.RecordAhead(ctx, owner)
	}
	if err != nil {
		return nil, err
	}
	return changes, client.Apply(ctx, changes)
}

func planDeletion(ctx context.Context, c *Call, client *kube.Client, objects []*kube.Object) (plan Plan, err error) {
	var refs []kube.Ref
	if c.Args.Has("kind") {
		refs = append(refs, c.Args.ref())
	}
	for _, o := range objects {
		refs = append(refs, kube.RefOf(o))
	}
	changes, err := client.PlanDelete(ctx, refs)
	if err != nil {
		return plan, err
	}
	c.report(&plan.Result, changes)
	if deletes := plan.Changed; deletes || c.Args.Bool("wait") {
		plan.Rehearse = rehearsed
		plan.Act = func(ctx context.Context, _ *Result) error {
			if deletes {
				if _, err := client.Lock(ctx); err != nil {
					return err
				}
			}
			return client.Delete(ctx, changes, c.Args.Bool("wait"))
		}
	}
	return plan, nil
}
