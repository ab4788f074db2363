package apply

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/record"
)

// Set is the objects that one role, or one Helm release, applies to one cluster during one run.
// A role's record in the cluster lists what earlier runs applied; a release has its revisions for that. A nil set records nothing.
type Set struct {
	record.Key
	// TakeOver allows what would otherwise stop it before its first write.
	TakeOver bool
	Revision Revision

	preflight sync.Mutex
	// cleared holds the objects in whose way a preflight has found nothing.
	cleared map[kube.Ref]bool
	// recordRead says that a preflight has found the record readable.
	recordRead bool

	mu      sync.Mutex
	planned map[kube.Ref]*objectChange
	// expected holds the objects that it may apply, applied those that a task did, and present those of them that needed no write.
	expected, applied, present map[string]kube.Ref
	// recorded is how many were expected when they were last added to the record, by a run or by a check.
	recorded map[*client.Predictions]int
}

// Preflight looks at objects that the set is expected to apply, and refuses if anything stands in the way.
// What it finds serves PlanApply until Forget is called. A refusal is not kept, since a later task may remove its cause.
func (c *Applier) Preflight(ctx context.Context, set *Set, expected []*kube.Object) error {
	set.preflight.Lock()
	defer set.preflight.Unlock()
	var recordErr error
	var reading sync.WaitGroup
	if !set.recordRead {
		reading.Go(func() { _, _, recordErr = record.Read(ctx, c.Client, set.Key) })
	}
	unchecked := set.unchecked(expected)
	changes, errs := (&planner{Applier: c, set: set, tentative: true}).planAll(ctx, unchecked)
	reading.Wait()
	if err := errors.Join(recordErr, context.Cause(ctx)); err != nil {
		return err
	}
	set.recordRead = true
	var refusals []error
	for i, o := range unchecked {
		if errors.Is(errs[i], errBlocked) || errors.Is(errs[i], errInvalid) {
			refusals = append(refusals, errs[i])
			continue
		}
		// The task that applies it will report any other error, if it still holds by then.
		put(&set.cleared, kube.RefOf(o), true)
		if errs[i] == nil {
			set.expect(changes[i])
		}
	}
	return client.JoinDistinct(refusals)
}

// unchecked leaves out a second manifest for an object, which can be judged only once the first is applied.
func (set *Set) unchecked(expected []*kube.Object) (objects []*kube.Object) {
	seen := map[kube.Ref]bool{}
	for _, o := range expected {
		if !seen[kube.RefOf(o)] && !set.cleared[kube.RefOf(o)] {
			objects = append(objects, o)
		}
		seen[kube.RefOf(o)] = true
	}
	return objects
}

// id is "" for objects that are not recorded.
func (set *Set) id() string {
	if set == nil {
		return ""
	}
	return set.SetID()
}

func (set *Set) expect(change *objectChange) {
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.planned, kube.RefOf(change.manifest), change)
	if !change.leftToOwner {
		put(&set.expected, change.Ref.Identity(), change.Ref)
	}
}

func put[K comparable, V any](into *map[K]V, key K, value V) {
	if *into == nil {
		*into = map[K]V{}
	}
	(*into)[key] = value
}

// Forget drops what Preflight saw, since the cluster may have changed.
func (set *Set) Forget() {
	if set != nil {
		set.mu.Lock()
		defer set.mu.Unlock()
		set.planned = nil
	}
}

// takePlanned returns the preflight's change for a manifest, if it still holds.
func (p *planner) takePlanned(manifest *kube.Object) *objectChange {
	if p.set == nil || p.tentative {
		return nil
	}
	p.set.mu.Lock()
	change := p.set.planned[kube.RefOf(manifest)]
	delete(p.set.planned, kube.RefOf(manifest))
	p.set.mu.Unlock()
	if change == nil || change.manifest != manifest && !reflect.DeepEqual(change.manifest.Object, manifest.Object) {
		return nil
	}
	_, predicted := p.Predicted(change.Ref)
	writtenSince := predicted || change.writes != p.History(change.Ref).Writes()
	if writtenSince || change.manager != p.managerFor(change, p.set, true) {
		return nil
	}
	return change
}

// add notes a planned object as a member.
func (set *Set) add(change *objectChange) {
	if set == nil {
		return
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.expected, change.Ref.Identity(), change.Ref)
	put(&set.applied, change.Ref.Identity(), change.Ref)
	if change.Action == kube.Unchanged {
		put(&set.present, change.Ref.Identity(), change.Ref)
	}
}

// HasApplied reports whether a task has applied the object in this run.
func (set *Set) HasApplied(ref kube.Ref) bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	_, found := set.applied[ref.Identity()]
	return found
}

// recordExpected goes to the record only for new objects, so that a loop over many does not read them all for each.
func (c *Applier) recordExpected(ctx context.Context, set *Set) error {
	if set == nil || set.Release {
		return nil
	}
	set.mu.Lock()
	count, recorded := len(set.expected), set.recorded[c.Predictions]
	set.mu.Unlock()
	if count == recorded {
		return nil
	}
	if err := record.Update(ctx, c.Client, set.Key, set.refsIn(&set.expected), nil); err != nil {
		return err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.recorded, c.Predictions, count)
	return nil
}

// Present returns the objects that were found in place.
func (set *Set) Present() []kube.Ref { return set.refsIn(&set.present) }

func (set *Set) refsIn(members *map[string]kube.Ref) []kube.Ref {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.Collect(maps.Values(*members))
}
