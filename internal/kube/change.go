package kube

import (
	"slices"

	"cmp"
)

// Action is what happens to an object.
type Action string

// The actions. The first four are changes.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Replaced   Action = "replaced"
	Deleted    Action = "deleted"
	Unchanged  Action = "unchanged"
	// Orphaned is recorded, and no longer applied.
	Orphaned Action = "orphaned"
	// Spared would be deleted, but holds data or other objects.
	Spared Action = "spared"
	// Kept might be an orphan, but something may still need it.
	Kept Action = "kept"
)

// Changes reports whether the cluster differs afterwards.
func (a Action) Changes() bool {
	return a == Created || a == Configured || a == Replaced || a == Deleted
}

// AnyChange reports whether the cluster differs after changes.
func AnyChange(changes []*Change) bool {
	return slices.ContainsFunc(changes, func(change *Change) bool { return change.Action.Changes() })
}

// Change is one object's difference. The result, the diff and the write all come from it.
type Change struct {
	Ref    Ref
	Action Action
	// Reason says why an object is Kept.
	Reason string
	// Warning says what was not done as the manifest asks.
	Warning string
	// Borrowed marks a Namespace or CRD that a release renders, and that somebody else owns.
	Borrowed bool
	// Live is the object before, and After the object as it will be, or has become.
	Live, After *Object
}

// Outcome returns the object as the change leaves it or, if it is deleted, as it was. It is nil if there is none.
func (change *Change) Outcome() *Object { return cmp.Or(change.After, change.Live) }

// Existed reports whether the object was there before the change.
func (change *Change) Existed() bool { return change.Live != nil }
