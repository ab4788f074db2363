package kube

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
)

// ApplySet is the objects that one role, or one Helm release, applies to one cluster during one run.
// Its record in the cluster lists what earlier runs applied. A nil set records nothing.
type ApplySet struct {
	// Name and ID are a role's name and id, or a release's name and namespace.
	Name, ID string
	Release  bool
	// Namespace holds the record.
	Namespace string
	// TakeOver allows what would otherwise stop it before its first write.
	TakeOver bool

	preflight sync.Mutex
	// checked holds, for each object that a preflight has seen, what stands in its way.
	checked map[Ref]error
	// recordRead says that a preflight has found the record readable.
	recordRead bool

	mu      sync.Mutex
	planned map[Ref]*Change
	// expected holds the objects that it may apply, applied those that a task did, and present those of them that needed no write.
	expected, applied, present map[string]Ref
	// recorded is how many were expected when they were last added to the record, by a run or by a check.
	recorded map[*Predictions]int
}

// Preflight looks at objects that the set is expected to apply, each once, and refuses if anything stands in the way.
// What it finds serves PlanApply until Forget is called.
func (c *Client) Preflight(ctx context.Context, set *ApplySet, expected []*Object) error {
	set.preflight.Lock()
	defer set.preflight.Unlock()
	var recordErr error
	var reading sync.WaitGroup
	if !set.recordRead {
		reading.Go(func() { _, _, recordErr = c.readRecord(ctx, set) })
	}
	// A second manifest for an object can be judged only once the first is applied.
	var unchecked []*Object
	results := map[Ref]error{}
	for _, o := range expected {
		if _, seen := results[RefOf(o)]; !seen {
			var checked bool
			results[RefOf(o)], checked = set.checked[RefOf(o)]
			if !checked {
				unchecked = append(unchecked, o)
			}
		}
	}
	changes, errs := (&planner{Client: c, set: set, tentative: true}).planAll(ctx, unchecked)
	reading.Wait()
	if err := errors.Join(recordErr, context.Cause(ctx)); err != nil {
		return err
	}
	for i, o := range unchecked {
		// The task that applies it will say anything else, if it still holds by then.
		if errors.Is(errs[i], errBlocked) || errors.Is(errs[i], errInvalid) {
			results[RefOf(o)] = errs[i]
		} else if errs[i] == nil {
			set.expect(changes[i])
		}
	}
	set.recordRead = true
	if set.checked == nil {
		set.checked = map[Ref]error{}
	}
	maps.Copy(set.checked, results)
	errs = nil
	for _, o := range expected {
		errs = append(errs, results[RefOf(o)])
	}
	return joinDistinct(errs)
}

func (set *ApplySet) expect(change *Change) {
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.planned, RefOf(change.manifest), change)
	if !change.foreign {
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
func (set *ApplySet) Forget() {
	if set != nil {
		set.mu.Lock()
		defer set.mu.Unlock()
		set.planned = nil
	}
}

// takePlanned returns the preflight's change for a manifest, if it still holds.
func (p *planner) takePlanned(manifest *Object) *Change {
	if p.set == nil || p.tentative {
		return nil
	}
	p.set.mu.Lock()
	change := p.set.planned[RefOf(manifest)]
	delete(p.set.planned, RefOf(manifest))
	p.set.mu.Unlock()
	if change == nil || change.manifest != manifest && !reflect.DeepEqual(change.manifest.Object, manifest.Object) {
		return nil
	}
	if _, predicted := p.predicted(change.Ref); predicted || change.writes != p.history(change.Ref).writeCount() ||
		change.manager != p.managerFor(change, p.set, true) {
		return nil
	}
	return change
}

// add notes a planned object as a member.
func (set *ApplySet) add(change *Change) {
	if set == nil {
		return
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.expected, change.Ref.Identity(), change.Ref)
	put(&set.applied, change.Ref.Identity(), change.Ref)
	if change.Action == Unchanged {
		put(&set.present, change.Ref.Identity(), change.Ref)
	}
}

func (set *ApplySet) hasApplied(ref Ref) bool {
	set.mu.Lock()
	defer set.mu.Unlock()
	_, found := set.applied[ref.Identity()]
	return found
}

// recordExpected goes to the record only for new objects, so that a loop over many does not read them all for each.
func (c *Client) recordExpected(ctx context.Context, set *ApplySet) error {
	if set == nil {
		return nil
	}
	set.mu.Lock()
	count, recorded := len(set.expected), set.recorded[c.Predictions]
	set.mu.Unlock()
	if count == recorded {
		return nil
	}
	if err := c.updateRecord(ctx, set, set.members(true), nil); err != nil {
		return err
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	put(&set.recorded, c.Predictions, count)
	return nil
}

// members returns the objects that were found in place and, with expected, also those that are still to be written.
func (set *ApplySet) members(expected bool) []Ref {
	set.mu.Lock()
	defer set.mu.Unlock()
	if expected {
		return slices.Collect(maps.Values(set.expected))
	}
	return slices.Collect(maps.Values(set.present))
}
