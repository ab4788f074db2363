package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/source"
)

// Plan is what applying a manifest would do and, after Apply, what it did.
type Plan struct {
	changes []*objectChange
	objects []*kube.Object
	set     *Set
}

// Changes lists the objects, with what happens to each.
func (plan *Plan) Changes() []*kube.Change { return exported(plan.changes) }

// Split divides a plan into its first n objects and the rest, so that something else can happen in between.
func (plan *Plan) Split(n int) (first, rest *Plan) {
	return &Plan{plan.changes[:n], plan.objects[:n], plan.set}, &Plan{plan.changes[n:], plan.objects[n:], plan.set}
}

// planner plans the objects of one manifest, or of one preflight, together.
type planner struct {
	*Applier
	// set is nil for objects that are not recorded.
	set *Set
	// tentative plans may never be carried out, so they reserve no field manager.
	tentative bool
	// crdChanges holds, by group and kind, a prediction for each CRD among the objects that is going to change.
	crdChanges sync.Map
	liveCRDs   once.Map[string, *kube.Object]
}

// PlanApply works out what applying objects would do. It writes nothing. With a set, they are its members.
func (c *Applier) PlanApply(ctx context.Context, objects []*kube.Object, set *Set) (*Plan, error) {
	p := &planner{Applier: c, set: set}
	changes, errs := p.planAll(ctx, objects)
	planned := slices.DeleteFunc(slices.Clone(changes), func(change *objectChange) bool { return change == nil })
	err := client.JoinDistinct(append(errs, duplicates(planned)...))
	if errors.Is(err, source.ErrPending) {
		c.predictUnknown(planned)
	}
	if err != nil {
		return nil, err
	}
	fireTriggers(changes)
	for _, change := range changes {
		if !change.leftToOwner {
			c.Run.noteApplied(change.Live, set)
			set.add(change)
		}
	}
	return &Plan{changes, objects, set}, nil
}

func duplicates(changes []*objectChange) (errs []error) {
	seen := map[string]bool{}
	for _, change := range changes {
		if seen[change.Ref.Identity()] {
			errs = append(errs, fmt.Errorf("%s is in the manifest twice", change.Ref))
		}
		seen[change.Ref.Identity()] = true
	}
	return errs
}

// predictUnknown is for a manifest that check mode cannot finish: later tasks cannot know its objects either.
func (c *Applier) predictUnknown(changes []*objectChange) {
	for _, change := range changes {
		if change.Action.Changes() {
			c.Predict(client.Prediction{Ref: change.Ref, Unknown: true})
		}
	}
}

// planAll returns a change or an error for each object. CRDs go first, since their objects are judged by them.
func (p *planner) planAll(ctx context.Context, objects []*kube.Object) ([]*objectChange, []error) {
	newGroups := p.learn(objects)
	// The server judges a lone object soon enough: nothing is written before it.
	validates := len(objects) > 1 || p.tentative || p.InCheckMode()
	changes, errs := make([]*objectChange, len(objects)), make([]error, len(objects))
	for _, ofNewGroup := range []bool{false, true} {
		_ = client.InParallel(objects, func(i int, o *kube.Object) error {
			if newGroups[kube.RefOf(o).GroupKind().Group] == ofNewGroup {
				changes[i], errs[i] = p.planAndValidate(ctx, o, validates)
			}
			return nil
		})
	}
	return changes, errs
}

// learn notes the CRDs and the webhooks among objects, and returns the API groups of those CRDs.
func (p *planner) learn(objects []*kube.Object) map[string]bool {
	groups := map[string]bool{}
	for _, o := range objects {
		if kube.RefOf(o).IsCRD() {
			p.LearnCRD(o)
			groups[kube.KindOfCRD(o).Group] = true
		}
		if mayMutate(o) {
			p.state().mayMutate.Store(true)
		}
	}
	return groups
}

func (p *planner) planAndValidate(ctx context.Context, o *kube.Object, validates bool) (change *objectChange, err error) {
	change = p.takePlanned(o)
	if change == nil {
		change, err = p.planOne(ctx, o)
	}
	if err != nil {
		return nil, err
	}
	if change.Ref.IsCRD() && change.Action.Changes() {
		p.crdChanges.Store(kube.KindOfCRD(o), client.Prediction{Object: change.desired, Created: change.Action == kube.Created})
	}
	if change.Action == kube.Created && validates {
		return change, p.validate(ctx, change)
	}
	return change, nil
}

func (p *planner) planOne(ctx context.Context, manifest *kube.Object) (*objectChange, error) {
	api, ref, err := p.Locate(ctx, kube.RefOf(manifest))
	if err != nil {
		return nil, err
	}
	change := &objectChange{
		Change: kube.Change{Ref: ref, Action: kube.Unchanged}, api: api, manifest: manifest,
		leased: p.HasLease(), writes: p.History(ref).Writes(),
	}
	change.normalized, err = normalize(manifest, ref)
	if err != nil {
		return nil, err
	}
	change.Live, err = p.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	change.desired = change.normalized.DeepCopy()
	change.After = change.Live
	change.manager = p.managerFor(change, p.set, !p.tentative)
	if err := p.set.claim(change); err != nil || change.leftToOwner || change.leftAlone {
		return change, err
	}
	if err := directive.FollowLive(change.desired, change.Live); err != nil {
		return nil, err
	}
	change.leaveToOthers()
	return change, p.decide(ctx, change)
}

func (p *planner) decide(ctx context.Context, change *objectChange) error {
	if change.Live == nil {
		change.Action, change.After = kube.Created, change.desired
		return nil
	}
	if change.Live.GetDeletionTimestamp() != nil {
		return fmt.Errorf("%s is being deleted. Wait until it is gone, or look at its finalizers", change.Ref)
	}
	if p.set.isRelease() && p.set.Revision.Unaltered && isAsDeployed(change) {
		return nil
	}
	if change.Ref.IsCRD() {
		guardCRD(change)
	}
	stale := !change.transfer.isEmpty()
	if p.set == nil {
		change.transfer.managers, stale = succeedsKubectl(change.desired, change.Live)
	}
	if change.leftAlone || !stale && isUpToDate(change) {
		return nil
	}
	return p.planUpdate(ctx, change)
}

// planUpdate settles, with a dry run, what the live object alone could not.
func (p *planner) planUpdate(ctx context.Context, change *objectChange) error {
	after, err := p.resultOf(ctx, change)
	if apierrors.IsInvalid(err) && !client.IsImmutable(err) {
		after, err = p.repair(ctx, change, err)
	}
	if apierrors.IsInvalid(err) && p.set == nil && len(change.transfer.managers) > 0 {
		// The manifest cannot stand alone, so it only adds to what kubectl applied.
		change.transfer = transfer{}
		return p.planUpdate(ctx, change)
	}
	switch {
	case client.IsImmutable(err):
		change.Action, change.After, change.transfer = kube.Replaced, change.desired, transfer{}
		return p.set.allowReplace(change, err)
	case client.IsMalformed(err):
		return cmp.Or(p.validate(ctx, change), err)
	case err != nil:
		return err
	case !kube.SameUserFields(after, change.Live):
		change.Action, change.After = kube.Configured, after
	}
	return nil
}
