package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// stage orders writes. What pods need comes before them, and what can block other writes comes last.
func stage(ref Ref) int {
	switch {
	case ref.isCore("Namespace") || ref.isCRD():
		return 0
	case strings.HasSuffix(ref.Kind, "WebhookConfiguration") || ref.Kind == "APIService":
		return 3
	case slices.Contains([]string{"ServiceAccount", "ConfigMap", "Secret", "Role", "ClusterRole", "PriorityClass", "RuntimeClass"}, ref.Kind):
		return 1
	}
	return 2
}

func inStages(changes []*Change, stageOf func(Ref) int, work func(*Change) error) error {
	for number := range 4 {
		due := slices.DeleteFunc(slices.Clone(changes), func(change *Change) bool { return stageOf(change.Ref) != number })
		if err := each(due, func(_ int, change *Change) error { return work(change) }); err != nil {
			return err
		}
	}
	return nil
}

// Apply carries out a plan. Afterwards each of its changes says what really happened, also when there is an error.
func (c *Client) Apply(ctx context.Context, plan *ApplyPlan) error {
	err := c.prepare(ctx, plan)
	planned := map[*Change]Action{}
	for _, change := range plan.Changes {
		planned[change], change.Action = change.Action, Unchanged
	}
	if err != nil {
		return err
	}
	p := &planner{Client: c, set: plan.set}
	return inStages(plan.Changes, stage, func(change *Change) error {
		if action := planned[change]; action.Changes() {
			if err := p.applyOne(ctx, change, action); err != nil {
				return err
			}
		}
		if change.Ref.isCRD() && c.Predictions == nil && !isEstablished(change.after) {
			quiet := *c
			quiet.Progress = func(string) {} // it takes milliseconds
			return quiet.Wait(ctx, change.Ref, Goal{Condition: "Established"})
		}
		return nil
	})
}

// prepare takes the lease, and adds the objects to the record before they are written, so that a run that dies loses none.
func (c *Client) prepare(ctx context.Context, plan *ApplyPlan) error {
	if err := c.lock(ctx); err != nil {
		return err
	}
	if c.Predictions == nil {
		plan.set.Forget()
		// Another run may have been at work until a moment ago.
		if slices.ContainsFunc(plan.Changes, func(change *Change) bool { return !change.leased }) {
			again, err := c.PlanApply(ctx, plan.objects, plan.set)
			if err != nil {
				return err
			}
			*plan = *again
		}
	}
	return c.recordExpected(ctx, plan.set)
}

func (p *planner) applyOne(ctx context.Context, change *Change, action Action) error {
	h := p.history(change.Ref)
	h.writing.Lock()
	defer h.writing.Unlock()
	if h.writeCount() != change.writes {
		again, err := p.planOne(ctx, change.manifest)
		if err != nil {
			return err
		}
		*change, action = *again, again.Action
		change.Action = Unchanged
		if !action.Changes() {
			return nil
		}
	}
	defer h.noteWrite()
	if action == Replaced {
		if err := p.clearForReplacement(ctx, change); err != nil {
			return err
		}
		change.Action = Deleted
	}
	write := p.write
	if p.Predictions != nil {
		write = func(ctx context.Context, change *Change) (*Object, error) { return p.predictWrite(ctx, change, action) }
	}
	after, err := write(ctx, change)
	if err != nil {
		return err
	}
	if p.Predictions != nil {
		p.predict(prediction{ref: change.Ref, object: after, created: action == Created})
	}
	p.session.noteApplied(after, p.set)
	if action != Configured || !sameUserFields(after, change.live) {
		change.Action = action
	}
	// What a dry run allocates, such as a Service's address, has no place in a diff.
	if p.Predictions == nil {
		change.after = after
	}
	return nil
}

func isEstablished(crd *Object) bool {
	done, _, _ := Goal{Condition: "Established"}.reached(crd)
	return done
}

func (c *Client) write(ctx context.Context, change *Change) (*Object, error) {
	if err := c.lease.check(); err != nil {
		return nil, err
	}
	if !change.transfer.isEmpty() {
		if err := c.transferFields(ctx, change); err != nil {
			return nil, err
		}
	}
	if change.Ref.isCRD() {
		defer func() { c.crdWritten.Store(new(time.Now())) }()
	}
	start := time.Now()
	return retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) {
		if err := c.refreshKept(ctx, change); err != nil {
			return nil, err
		}
		after, err := c.send(ctx, change, nil)
		// One API server of several may learn of a new CRD a moment after it is established.
		if apierrors.IsNotFound(err) && strings.Contains(err.Error(), "could not find the requested resource") &&
			time.Since(start) < 10*time.Second {
			return nil, apierrors.NewServiceUnavailable(err.Error())
		}
		return after, err
	})
}

// refreshKept reads kept fields again, and makes the write depend on them, since their controller may just have moved them.
func (c *Client) refreshKept(ctx context.Context, change *Change) error {
	if !keepsLive(change.desired) {
		return nil
	}
	live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
	if err != nil {
		return ignoreMissing(err)
	}
	change.desired.SetResourceVersion(live.GetResourceVersion())
	return keepLive(change.desired, live.Object)
}

// clearForReplacement deletes an object, but only once the server has found nothing wrong with its successor.
func (c *Client) clearForReplacement(ctx context.Context, change *Change) error {
	_, err := change.api.Create(ctx, change.desired, metav1.CreateOptions{
		DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict,
	})
	if apierrors.IsInvalid(err) && !isAllocated(err) || apierrors.IsBadRequest(err) ||
		apierrors.IsForbidden(err) && c.Predictions == nil {
		return fmt.Errorf("%s was not replaced: %w", change.Ref, err)
	}
	return c.remove(ctx, change, true)
}
