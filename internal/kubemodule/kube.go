package kubemodule

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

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
	owner, err := cs.enter(ctx, c, client, s)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		return planDeletion(ctx, c, client, objects)
	}
	changes, err := client.PlanApply(ctx, objects, owner)
	if errors.Is(err, kube.ErrNoKind) {
		return plan, module.Missing(err.Error())
	} else if err != nil {
		return plan, err
	}
	owner.Rendered(changes)
	report(c, &plan.Result, changes)
	if writes, waits := plan.Changed, c.Args.Bool("wait") && len(kube.Unready(changes)) > 0; writes || waits {
		plan.Rehearse = func(ctx context.Context) error { return client.Rehearse(ctx, changes, owner) }
		saved := func() bool { return len(plan.Files) > 0 }
		plan.Act = func(ctx context.Context, result *module.Result) (err error) {
			if writes {
				changes, err = applyChanges(ctx, client, owner, objects, changes)
				report(c, result, changes)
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
	report(c, &plan.Result, changes)
	if deletes := plan.Changed; deletes || c.Args.Bool("wait") {
		plan.Rehearse = rehearsed
		plan.Act = func(ctx context.Context, _ *module.Result) error {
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
