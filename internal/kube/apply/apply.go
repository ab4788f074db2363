package apply

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/wait"
)

// The stages of writes. What pods need comes before them, and what can block other writes comes last.
const (
	holderStage = iota
	supportStage
	workloadStage
	webhookStage
	stageCount
)

func stage(ref kube.Ref) int {
	switch {
	case ref.IsCore("Namespace") || ref.IsCRD():
		return holderStage
	case strings.HasSuffix(ref.Kind, "WebhookConfiguration") || ref.Kind == "APIService":
		return webhookStage
	case slices.Contains([]string{"ServiceAccount", "ConfigMap", "Secret", "Role", "ClusterRole", "PriorityClass", "RuntimeClass"}, ref.Kind):
		return supportStage
	}
	return workloadStage
}

// inStages works on one stage's objects at once, and stops after a stage with a failure.
func inStages[T any](items []T, stageOf func(T) int, work func(T) error) error {
	for number := range stageCount {
		due := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return stageOf(item) != number })
		if err := client.InParallel(due, func(_ int, item T) error { return work(item) }); err != nil {
			return err
		}
	}
	return nil
}

// Apply carries out a plan. Afterwards each of its changes says what really happened, also when there is an error.
func (c *Applier) Apply(ctx context.Context, plan *Plan) error {
	err := c.prepare(ctx, plan)
	planned := map[*objectChange]kube.Action{}
	for _, change := range plan.changes {
		planned[change] = change.Action
		change.Action = kube.Unchanged
	}
	if err != nil {
		return err
	}
	p := &planner{Applier: c, set: plan.set}
	stageOf := func(change *objectChange) int { return stage(change.Ref) }
	return inStages(plan.changes, stageOf, func(change *objectChange) error {
		if action := planned[change]; action.Changes() {
			if err := p.applyOne(ctx, change, action); err != nil {
				return err
			}
		}
		if change.Ref.IsCRD() && !c.InCheckMode() && !isEstablished(change.After) {
			return wait.Established(ctx, c.Quiet(), change.Ref) // it takes milliseconds
		}
		return nil
	})
}

// prepare takes the lease, and adds the objects to the record before they are written, so that a run that dies loses none.
func (c *Applier) prepare(ctx context.Context, plan *Plan) error {
	if err := c.TakeLease(ctx); err != nil {
		return err
	}
	if !c.InCheckMode() {
		plan.set.Forget()
		// Another run may have been at work until a moment ago. A release can tell that from its revisions.
		isEarly := slices.ContainsFunc(plan.changes, func(change *objectChange) bool { return !change.leased })
		if isEarly && !plan.set.isRelease() {
			again, err := c.PlanApply(ctx, plan.objects, plan.set)
			if err != nil {
				return err
			}
			*plan = *again
		}
	}
	return c.recordExpected(ctx, plan.set)
}

func (p *planner) applyOne(ctx context.Context, change *objectChange, action kube.Action) error {
	h := p.History(change.Ref)
	h.Writing.Lock()
	defer h.Writing.Unlock()
	isEarlyCRD := change.Ref.IsCRD() && !change.leased && !p.InCheckMode()
	if h.Writes() != change.writes || isEarlyCRD {
		again, err := p.planOne(ctx, change.manifest)
		if err != nil {
			return err
		}
		*change = *again
		action = again.Action
		change.Action = kube.Unchanged
		if !action.Changes() {
			return nil
		}
	}
	defer h.NoteWrite()
	if action == kube.Replaced {
		if err := p.clearForReplacement(ctx, change); err != nil {
			return err
		}
		change.Action = kube.Deleted
	}
	write := p.write
	if p.InCheckMode() {
		write = func(ctx context.Context, change *objectChange) (*kube.Object, error) {
			return p.predictWrite(ctx, change, action)
		}
	}
	after, err := write(ctx, change)
	if err != nil {
		return err
	}
	if p.InCheckMode() {
		p.Predict(client.Prediction{Ref: change.Ref, Object: after, Created: action == kube.Created})
	}
	p.Run.noteApplied(after, p.set)
	if action != kube.Configured || !kube.SameUserFields(after, change.Live) {
		change.Action = action
	}
	// What a dry run allocates, such as a Service's address, has no place in a diff.
	if !p.InCheckMode() {
		change.After = after
	}
	return nil
}

func isEstablished(crd *kube.Object) bool { return wait.Goal{Condition: "Established"}.HoldsFor(crd) }

func (c *Applier) write(ctx context.Context, change *objectChange) (*kube.Object, error) {
	if err := c.CheckLease(); err != nil {
		return nil, err
	}
	if !change.transfer.isEmpty() {
		if err := c.transferFields(ctx, change); err != nil {
			return nil, err
		}
	}
	if change.Ref.IsCRD() {
		defer func() { c.state().crdWritten.Store(new(time.Now())) }()
	}
	start := time.Now()
	return client.Retry(ctx, c.Client, change.Ref, func(ctx context.Context) (*kube.Object, error) {
		if err := c.refreshKept(ctx, change); err != nil {
			return nil, err
		}
		after, err := c.send(ctx, change, nil)
		// One API server of several may learn of a new CRD a moment after it is established.
		if client.IsUnserved(err) && time.Since(start) < 10*time.Second {
			return nil, apierrors.NewServiceUnavailable(err.Error())
		}
		return after, err
	})
}

// refreshKept reads kept fields again, and makes the write depend on them, since their controller may just have moved them.
func (c *Applier) refreshKept(ctx context.Context, change *objectChange) error {
	if !directive.KeepsLive(change.desired) && change.ignored == nil {
		return nil
	}
	live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
	if err != nil {
		return client.IgnoreMissing(err)
	}
	change.desired.SetResourceVersion(live.GetResourceVersion())
	directive.KeepIgnored(change.desired, live, change.ignored)
	return directive.KeepLive(change.desired, live.Object)
}

// clearForReplacement deletes an object, but only once the server has found nothing wrong with its successor.
func (c *Applier) clearForReplacement(ctx context.Context, change *objectChange) error {
	_, err := change.api.Create(ctx, change.desired, metav1.CreateOptions{
		DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict,
	})
	invalid := apierrors.IsInvalid(err) && !client.IsAllocated(err)
	forbidden := apierrors.IsForbidden(err) && !c.InCheckMode()
	if invalid || forbidden || apierrors.IsBadRequest(err) {
		return fmt.Errorf("%s was not replaced: %w", change.Ref, err)
	}
	return c.remove(ctx, &change.Change, true)
}
