package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/source"
)

// ApplyPlan is what applying a manifest would do and, after Apply, what it did.
type ApplyPlan struct {
	Changes []*Change

	objects []*Object
	set     *ApplySet
}

// planner plans the objects of one manifest, or of one preflight, together.
type planner struct {
	*Client
	// set is nil for objects that are not recorded.
	set *ApplySet
	// tentative plans may never be carried out, so they reserve no field manager.
	tentative bool
	// crdChanges holds, by group and kind, a prediction for each CRD among the objects that is going to change.
	crdChanges sync.Map
	liveCRDs   once.Map[string, *Object]
}

// PlanApply works out what applying objects would do. It writes nothing. With a set, they are its members.
func (c *Client) PlanApply(ctx context.Context, objects []*Object, set *ApplySet) (*ApplyPlan, error) {
	p := &planner{Client: c, set: set}
	changes, errs := p.planAll(ctx, objects)
	seen := map[string]bool{}
	for _, change := range changes {
		if change != nil && seen[change.Ref.Identity()] {
			errs = append(errs, fmt.Errorf("%s is in the manifest twice", change.Ref))
		} else if change != nil {
			seen[change.Ref.Identity()] = true
		}
	}
	if err := joinDistinct(errs); errors.Is(err, source.ErrPending) {
		for _, change := range changes {
			if change != nil && change.Action.Changes() {
				c.predict(prediction{ref: change.Ref, unknown: true})
			}
		}
		return nil, err
	} else if err != nil {
		return nil, err
	}
	fireTriggers(changes)
	for _, change := range changes {
		if !change.foreign {
			c.session.noteApplied(change.live, set)
			set.add(change)
		}
	}
	return &ApplyPlan{changes, objects, set}, nil
}

// planAll returns a change or an error for each object. CRDs go first, since their objects are judged by them.
func (p *planner) planAll(ctx context.Context, objects []*Object) ([]*Change, []error) {
	changes, errs := make([]*Change, len(objects)), make([]error, len(objects))
	groups := map[string]bool{}
	for _, o := range objects {
		if RefOf(o).isCRD() {
			p.kinds.learn(o)
			groups[kindOfCRD(o).Group] = true
		}
		if mayMutate(o) {
			p.mayMutate.Store(true)
		}
	}
	for _, custom := range []bool{false, true} {
		_ = each(objects, func(i int, o *Object) error {
			if groups[RefOf(o).groupKind().Group] != custom {
				return nil
			}
			changes[i] = p.takePlanned(o)
			if changes[i] == nil {
				changes[i], errs[i] = p.planOne(ctx, o)
			}
			if errs[i] != nil {
				changes[i] = nil
				return nil
			}
			if change := changes[i]; change.Ref.isCRD() && change.Action.Changes() {
				p.crdChanges.Store(kindOfCRD(o), prediction{object: change.desired, created: change.Action == Created})
			}
			// The server judges a lone object soon enough: nothing is written before it.
			if changes[i].Action == Created && (len(objects) > 1 || p.tentative || p.Predictions != nil) {
				errs[i] = p.validate(ctx, changes[i])
			}
			return nil
		})
	}
	return changes, errs
}

func (p *planner) planOne(ctx context.Context, manifest *Object) (*Change, error) {
	api, ref, err := p.locate(ctx, RefOf(manifest))
	if err != nil {
		return nil, err
	}
	change := &Change{Ref: ref, Action: Unchanged, api: api, manifest: manifest}
	change.leased, change.writes = p.lease.held.Load(), p.history(ref).writeCount()
	change.normalized, err = normalize(manifest, ref)
	if err != nil {
		return nil, err
	}
	change.live, err = p.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	change.desired, change.after = change.normalized.DeepCopy(), change.live
	change.manager = p.managerFor(change, p.set, !p.tentative)
	if err := p.set.claim(change); err != nil || change.foreign {
		return change, err
	}
	if err := followLive(change.desired, change.live); err != nil {
		return nil, err
	}
	stale := !change.transfer.isEmpty()
	if p.set == nil {
		change.transfer.managers, stale = succeedsKubectl(change.desired, change.live)
	}
	switch {
	case change.live == nil:
		change.Action, change.after = Created, change.desired
	case change.live.GetDeletionTimestamp() != nil:
		return nil, fmt.Errorf("%s is being deleted. Wait until it is gone, or look at its finalizers", ref)
	case stale || !isUpToDate(change.desired, change.live, change.manager):
		err = p.planUpdate(ctx, change)
	}
	return change, err
}

// planUpdate settles, with a dry run, what the live object alone could not.
func (p *planner) planUpdate(ctx context.Context, change *Change) error {
	after, err := p.resultOf(ctx, change)
	if apierrors.IsInvalid(err) && !isImmutable(err) {
		after, err = p.repair(ctx, change, err)
	}
	if apierrors.IsInvalid(err) && p.set == nil && len(change.transfer.managers) > 0 {
		// The manifest cannot stand alone, so it only adds to what kubectl applied.
		change.transfer = transfer{}
		return p.planUpdate(ctx, change)
	}
	switch {
	case isImmutable(err):
		change.Action, change.after, change.transfer = Replaced, change.desired, transfer{}
		return p.set.allowReplace(change, err)
	case isMalformed(err):
		return cmp.Or(p.validate(ctx, change), err)
	case err != nil:
		return err
	case !sameUserFields(after, change.live):
		change.Action, change.after = Configured, after
	}
	return nil
}

func isImmutable(err error) bool {
	return apierrors.IsInvalid(err) && slices.ContainsFunc(
		[]string{"immutable", "cannot change roleRef", "may not change", "updates to statefulset spec"},
		func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}
