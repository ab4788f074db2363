package apply

import (
	"context"
	"fmt"
	"io/fs"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// resultOf returns the object as the change would leave it, or the server's refusal.
func (p *planner) resultOf(ctx context.Context, change *objectChange) (*kube.Object, error) {
	_, predicted := p.Predicted(change.Ref)
	if !predicted && change.transfer.isEmpty() && p.pendingCRD(change.Ref) == nil && !p.isPendingNamespace(change.Ref.Namespace) {
		send := func(ctx context.Context, dryRun []string) (*kube.Object, error) { return p.send(ctx, change, dryRun) }
		if after, err := p.DryRun(ctx, change.Ref, send); after != nil || err != nil {
			return after, err
		}
		return p.merge(ctx, change)
	}
	merged, err := p.merge(ctx, change)
	if err != nil {
		return nil, err
	}
	return p.dryRunResult(ctx, change, merged)
}

func (p *planner) merge(ctx context.Context, change *objectChange) (*kube.Object, error) {
	if err := p.validate(ctx, change); err != nil {
		return nil, err
	}
	schema := p.schemaOf(ctx, change.Ref)
	merged, err := applyLocally(schema.mergeType(), change)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", change.Ref, err)
	}
	if change.Live != nil && p.hasFinalValues(change.Ref) {
		return merged, schema.validateUpdate(change.Live, merged)
	}
	return merged, nil
}

// dryRunResult has the server judge an object that was merged here, and add its defaults. It returns merged if the server cannot.
func (p *planner) dryRunResult(ctx context.Context, change *objectChange, merged *kube.Object) (*kube.Object, error) {
	if p.pendingCRD(change.Ref) != nil {
		defaulted := merged.DeepCopy()
		addDefaults(defaulted.Object, p.schemaOf(ctx, change.Ref).root)
		return defaulted, nil
	}
	if p.isPendingNamespace(change.Ref.Namespace) {
		return p.dryRunElsewhere(ctx, change.Ref, merged)
	}
	stored := change.Live
	if _, predicted := p.Predicted(change.Ref); predicted {
		var err error
		stored, err = p.GetStored(ctx, change.api, change.Ref)
		if err != nil {
			return nil, err
		}
	}
	after, err := p.DryRun(ctx, change.Ref, func(ctx context.Context, dryRun []string) (*kube.Object, error) {
		if stored == nil || stored.GetUID() != merged.GetUID() {
			return change.api.Create(ctx, kube.Writable(merged), metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
		}
		from, _ := kube.Writable(stored).MarshalJSON()
		to, _ := kube.Writable(merged).MarshalJSON()
		patch, err := jsonpatch.CreateMergePatch(from, to)
		if err != nil {
			return nil, err
		}
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch,
			metav1.PatchOptions{DryRun: dryRun, FieldManager: client.FieldManager, FieldValidation: metav1.FieldValidationStrict})
	})
	// An object that is to be made anew finds its addresses held by the old one.
	anew := stored != nil && stored.GetUID() != merged.GetUID()
	if err != nil && (!anew || !client.IsAllocated(err)) {
		return nil, err
	}
	if after == nil {
		return merged, nil
	}
	after.SetManagedFields(merged.GetManagedFields())
	return after, nil
}

// dryRunElsewhere tries an object whose Namespace does not exist yet in one that does.
// Only the kind's own validation counts, since policies and quotas differ from one namespace to the next.
func (c *Applier) dryRunElsewhere(ctx context.Context, ref kube.Ref, merged *kube.Object) (*kube.Object, error) {
	elsewhere := ref
	elsewhere.Namespace = c.RecordNamespace
	api, _, err := c.Locate(ctx, elsewhere)
	if err != nil {
		return nil, err
	}
	o := kube.Writable(merged)
	o.SetNamespace(c.RecordNamespace)
	after, err := c.DryRun(ctx, ref, func(ctx context.Context, dryRun []string) (*kube.Object, error) {
		return api.Create(ctx, o, metav1.CreateOptions{DryRun: dryRun})
	})
	if len(client.CausesOf(err)) > 0 && !client.IsDenied(err) && !client.IsAllocated(err) {
		return nil, err
	}
	if after == nil || err != nil {
		return merged, nil
	}
	after.SetNamespace(ref.Namespace)
	after.SetManagedFields(merged.GetManagedFields())
	return after, nil
}

// predictWrite stands in for a write in a check.
func (p *planner) predictWrite(ctx context.Context, change *objectChange, action kube.Action) (*kube.Object, error) {
	if action == kube.Configured {
		return change.After, nil
	}
	if err := p.checkNamespace(ctx, change.Ref); err != nil {
		return nil, err
	}
	created := *change
	created.Live, created.transfer = nil, transfer{}
	after, err := p.resultOf(ctx, &created)
	switch {
	case (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)) && p.MissesPredicted(err, change.Ref):
		return p.merge(ctx, &created)
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return after, err
}

// checkNamespace finds what a dry run will not: the server is not asked about a pending kind, and knows nothing of a check's deletions.
func (p *planner) checkNamespace(ctx context.Context, ref kube.Ref) error {
	if _, predicted := p.Predicted(kube.NamespaceRef(ref.Namespace)); ref.Namespace == "" || !predicted && p.pendingCRD(ref) == nil {
		return nil
	}
	namespace, err := p.Get(ctx, kube.NamespaceRef(ref.Namespace))
	if apierrors.IsForbidden(err) {
		return nil
	}
	if err == nil && (namespace == nil || namespace.GetDeletionTimestamp() != nil) {
		return fmt.Errorf("%s: its namespace is missing, or being deleted: %w", ref, fs.ErrNotExist)
	}
	return err
}
