package kube

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// dryRun returns nil, and no error, when the server cannot say: a webhook is down, or a check has read-only rights.
func (c *Client) dryRun(ctx context.Context, ref Ref, request func(context.Context, []string) (*Object, error)) (*Object, error) {
	return retry(ctx, c, ref, func(ctx context.Context) (*Object, error) {
		after, err := request(ctx, []string{metav1.DryRunAll})
		if err != nil && (isWebhookDown(err) || strings.Contains(err.Error(), "does not support dry run") || apierrors.IsAlreadyExists(err) ||
			apierrors.IsForbidden(err) && (strings.Contains(err.Error(), "cannot patch") || strings.Contains(err.Error(), "cannot create"))) {
			return nil, nil
		}
		return after, err
	})
}

// resultOf returns the object as the change would leave it, or the server's refusal.
func (p *planner) resultOf(ctx context.Context, change *Change) (*Object, error) {
	_, predicted := p.predicted(change.Ref)
	if !predicted && change.transfer.isEmpty() && p.pendingCRD(change.Ref) == nil && !p.isPendingNamespace(change.Ref.Namespace) {
		send := func(ctx context.Context, dryRun []string) (*Object, error) { return p.send(ctx, change, dryRun) }
		if after, err := p.dryRun(ctx, change.Ref, send); after != nil || err != nil {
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

func (p *planner) merge(ctx context.Context, change *Change) (*Object, error) {
	if err := p.validate(ctx, change); err != nil {
		return nil, err
	}
	schema := p.schemaOf(ctx, change.Ref)
	merged, err := applyLocally(schema.mergeType(), change)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", change.Ref, err)
	}
	if change.live != nil && p.hasFinalValues(change.Ref) {
		return merged, schema.validateUpdate(change.live, merged)
	}
	return merged, nil
}

// dryRunResult has the server judge an object that was merged here, and add its defaults. It returns merged if the server cannot.
func (p *planner) dryRunResult(ctx context.Context, change *Change, merged *Object) (*Object, error) {
	if p.pendingCRD(change.Ref) != nil {
		defaulted := merged.DeepCopy()
		addDefaults(defaulted.Object, p.schemaOf(ctx, change.Ref).root)
		return defaulted, nil
	}
	if p.isPendingNamespace(change.Ref.Namespace) {
		return p.dryRunElsewhere(ctx, change.Ref, merged)
	}
	stored := change.live
	if _, predicted := p.predicted(change.Ref); predicted {
		var err error
		stored, err = p.getStored(ctx, change.api, change.Ref)
		if err != nil {
			return nil, err
		}
	}
	after, err := p.dryRun(ctx, change.Ref, func(ctx context.Context, dryRun []string) (*Object, error) {
		if stored == nil || stored.GetUID() != merged.GetUID() {
			return change.api.Create(ctx, writable(merged), metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
		}
		from, _ := writable(stored).MarshalJSON()
		to, _ := writable(merged).MarshalJSON()
		patch, err := jsonpatch.CreateMergePatch(from, to)
		if err != nil {
			return nil, err
		}
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch,
			metav1.PatchOptions{DryRun: dryRun, FieldManager: fieldManager, FieldValidation: metav1.FieldValidationStrict})
	})
	// An object that is to be made anew finds its addresses held by the old one.
	if anew := stored != nil && stored.GetUID() != merged.GetUID(); err != nil && (!anew || !isAllocated(err)) {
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
func (c *Client) dryRunElsewhere(ctx context.Context, ref Ref, merged *Object) (*Object, error) {
	k, err := c.kind(ctx, ref)
	if err != nil {
		return nil, err
	}
	o := writable(merged)
	o.SetNamespace(c.RecordNamespace)
	after, err := c.dryRun(ctx, ref, func(ctx context.Context, dryRun []string) (*Object, error) {
		return k.api(c.Cluster, c.RecordNamespace).Create(ctx, o, metav1.CreateOptions{DryRun: dryRun})
	})
	if len(causesOf(err)) > 0 && !strings.Contains(err.Error(), "denied") && !isAllocated(err) {
		return nil, err
	}
	if after == nil || err != nil {
		return merged, nil
	}
	after.SetNamespace(ref.Namespace)
	after.SetManagedFields(merged.GetManagedFields())
	return after, nil
}

func isAllocated(err error) bool { return strings.Contains(err.Error(), "already allocated") }

// writable is o without what only the server sets.
func writable(o *Object) *Object {
	o = o.DeepCopy()
	delete(o.Object, "status")
	for _, key := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"} {
		delete(mapAt(o.Object, "metadata"), key)
	}
	return o
}

// predictWrite stands in for a write in a check.
func (p *planner) predictWrite(ctx context.Context, change *Change, action Action) (*Object, error) {
	if action == Configured {
		return change.after, nil
	}
	if err := p.checkNamespace(ctx, change.Ref); err != nil {
		return nil, err
	}
	created := *change
	created.live, created.transfer = nil, transfer{}
	after, err := p.resultOf(ctx, &created)
	switch {
	case (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)) && p.missesPredicted(err, change.Ref):
		return p.merge(ctx, &created)
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	return after, err
}

// checkNamespace finds what a dry run will not: the server is not asked about a pending kind, and knows nothing of a check's deletions.
func (p *planner) checkNamespace(ctx context.Context, ref Ref) error {
	if _, predicted := p.predicted(namespaceRef(ref.Namespace)); ref.Namespace == "" || !predicted && p.pendingCRD(ref) == nil {
		return nil
	}
	namespace, err := p.Get(ctx, namespaceRef(ref.Namespace))
	if apierrors.IsForbidden(err) {
		return nil
	}
	if err == nil && (namespace == nil || namespace.GetDeletionTimestamp() != nil) {
		return fmt.Errorf("%s: its namespace is missing, or being deleted: %w", ref, fs.ErrNotExist)
	}
	return err
}
