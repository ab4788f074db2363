package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/wait"
)

func (r *Release) hooksAt(hooks []chart.Hook, event chart.Event) []chart.Hook {
	return slices.DeleteFunc(slices.Clone(hooks), func(hook chart.Hook) bool { return r.NoHooks || !hook.RunsAt(event) })
}

func hookObjects(hooks []chart.Hook) (objects []*kube.Object) {
	for _, hook := range hooks {
		objects = append(objects, hook.Object)
	}
	return objects
}

// nameWithEvents tells apart two hooks of one name.
func nameWithEvents(o *kube.Object) string {
	return kube.RefOf(o).Identity() + " " + kube.TextAt(o.Object, "metadata", "annotations", helmrelease.HookAnnotation)
}

// runsPods reports whether a hook of the event is a Job or a Pod, which may do anything to the cluster.
func (p *Plan) runsPods(event chart.Event) bool {
	return slices.ContainsFunc(p.release.hooksAt(p.rendered.Hooks, event), func(hook chart.Hook) bool {
		_, runs := endOf(hook)
		return runs
	})
}

func describe(hook chart.Hook, event chart.Event) string {
	return fmt.Sprintf("the %s hook %s", event, kube.RefOf(hook.Object))
}

// planHooks names the hooks that are due, and finds their mistakes before anything is written.
func (p *Plan) planHooks(ctx context.Context, hooks []chart.Hook, events ...chart.Event) error {
	var objects []*kube.Object
	for _, event := range events {
		for _, hook := range p.release.hooksAt(hooks, event) {
			p.Hooks = append(p.Hooks, describe(hook, event))
			objects = append(objects, hook.Object)
		}
	}
	return p.release.Cluster.ValidateNew(ctx, objects)
}

// runHooks runs one event's hooks, one at a time. Those that succeed stay until the last has ended, since a later one may need them.
func (p *Plan) runHooks(ctx context.Context, hooks []chart.Hook, event chart.Event) (err error) {
	r := p.release
	var succeeded []chart.Hook
	for _, hook := range r.hooksAt(hooks, event) {
		err = r.runHook(ctx, hook)
		if err != nil {
			err = errors.Join(fmt.Errorf("%s: %w", describe(hook, event), err), r.deleteHook(ctx, hook, chart.OnFailure))
			break
		}
		p.Hooks = append(p.Hooks, describe(hook, event))
		succeeded = append(succeeded, hook)
	}
	for _, hook := range slices.Backward(succeeded) {
		err = errors.Join(err, r.deleteHook(ctx, hook, chart.OnSuccess))
	}
	return err
}

// endOf returns what to wait for, if the hook is something that runs and ends.
func endOf(hook chart.Hook) (goal wait.Goal, runs bool) {
	if hook.GetAPIVersion() == "v1" && hook.GetKind() == "Pod" {
		const path = "status.phase"
		return wait.Goal{Fields: map[string]string{path: "Succeeded"}, FailFields: map[string]string{path: "Failed"}}, true
	}
	return goal, kube.RefOf(hook.Object).IsJob()
}

func (r *Release) runHook(ctx context.Context, hook chart.Hook) error {
	if err := r.deleteHook(ctx, hook, chart.BeforeCreation); err != nil {
		return err
	}
	if err := r.applyAlone(ctx, hook.Object); err != nil {
		return err
	}
	if goal, runs := endOf(hook); runs && !r.Cluster.InCheckMode() {
		return wait.For(ctx, r.Cluster.Client, kube.RefOf(hook.Object), goal)
	}
	return nil
}

// deleteHook obeys a policy. An old Job or Pod makes room under any policy, or its old result would count for the new run.
func (r *Release) deleteHook(ctx context.Context, hook chart.Hook, policy chart.DeletePolicy) error {
	_, runs := endOf(hook)
	due := hook.Has(policy) || runs && policy == chart.BeforeCreation
	if ref := kube.RefOf(hook.Object); due && ctx.Err() == nil && !ref.HoldsData() {
		return r.Cluster.DeleteNow(ctx, ref, true)
	}
	return nil
}

// applyAlone applies an object that is no member of the release.
func (r *Release) applyAlone(ctx context.Context, o *kube.Object) error {
	plan, err := r.Cluster.PlanApply(ctx, []*kube.Object{o}, nil)
	if err != nil {
		return err
	}
	return r.Cluster.Apply(ctx, plan)
}
