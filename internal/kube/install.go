package kube

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
)

// Install is one role on one cluster, during one run.
type Install struct {
	Role, ID, RecordNamespace string
	TakeOver                  bool

	preflight    sync.Mutex
	preflightErr error
	checked      bool

	mu       sync.Mutex
	planned  map[Ref]*Change
	expected []Ref
	rendered map[string]Ref
	// rehearsed says that a check has passed a write, with which the record would have been written too.
	rehearsed atomic.Bool
}

// Preflight looks at everything that the role is expected to apply, once, and refuses if anything stands in the way.
// What it finds serves the role's tasks until Forget is called.
func (c *Client) Preflight(ctx context.Context, in *Install, expected []*Object) error {
	in.preflight.Lock()
	defer in.preflight.Unlock()
	if in.checked {
		return in.preflightErr
	}
	var recordErr error
	var reading sync.WaitGroup
	reading.Go(func() { _, recordErr = c.readRecord(ctx, in) })
	for _, o := range expected {
		if RefOf(o).isCRD() {
			c.kinds.learn(o)
		}
	}
	planned := map[Ref]*Change{}
	err := each(expected, func(_ int, o *Object) error {
		change, err := c.planOne(ctx, o, in)
		if err != nil && !errors.Is(err, errBlocked) {
			return nil // the task that applies it will say so, if it still holds by then
		} else if err == nil {
			in.mu.Lock()
			defer in.mu.Unlock()
			planned[RefOf(o)] = change
			if !change.foreign {
				in.expected = append(in.expected, change.Ref)
			}
		}
		return err
	})
	reading.Wait()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.planned = planned
	in.preflightErr = errors.Join(recordErr, err)
	in.checked = recordErr == nil && ctx.Err() == nil
	return in.preflightErr
}

// Forget drops what Preflight saw, since the cluster may have changed.
func (in *Install) Forget() {
	if in != nil {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.planned = nil
	}
}

func (in *Install) takePlanned(manifest *Object) *Change {
	if in == nil {
		return nil
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	change := in.planned[RefOf(manifest)]
	delete(in.planned, RefOf(manifest))
	if change == nil || change.manifest != manifest && !reflect.DeepEqual(change.manifest.Object, manifest.Object) {
		return nil
	}
	return change
}

// Rendered notes objects as still wanted.
func (in *Install) Rendered(changes []*Change) {
	if in == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.rendered == nil {
		in.rendered = map[string]Ref{}
	}
	for _, change := range changes {
		if !change.foreign {
			in.rendered[change.Ref.Identity()] = change.Ref
		}
	}
}

func (in *Install) wanted() []Ref {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Collect(maps.Values(in.rendered))
}

// RecordAhead adds the role's objects to its record before they are written, so that a run that dies loses none.
func (c *Client) RecordAhead(ctx context.Context, in *Install) error {
	if in == nil {
		return nil
	}
	return c.updateRecord(ctx, in, func(recorded []Ref) []Ref { return slices.Concat(in.wanted(), in.expected, recorded) })
}
