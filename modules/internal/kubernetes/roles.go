package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/record"
	"github.com/runner/runner/internal/kube/wait"
	"github.com/runner/runner/internal/module"
)

// roleCall is one role block on one host.
type roleCall struct {
	// selections holds its clusters in the order of their first use, and expected what the walk is certain that it applies to each.
	selections []selection
	expected   map[selection][]*kube.Object
	// visits holds the clusters that its tasks have reached, and cleared those on which nothing stands in the way of what is expected.
	visits, cleared []visit
	// unready holds what to wait for at the role's end.
	unready []unready
}

// visit is a cluster that a selection has led to.
type visit struct {
	selection selection
	cluster   *client.Cluster
}

type unready struct {
	cluster *apply.Applier
	refs    []kube.Ref
}

type (
	roleKey     struct{ block, host string }
	handlerCall struct{ block, host, where string }
	// setKey names a role's record. The walk knows the cluster by its selection, and the run by its ID.
	setKey[C comparable] struct {
		cluster  C
		role, id string
	}
)

// roleSet is a role's objects on one cluster, from all its hosts.
type roleSet struct {
	*apply.Set
	block string
	epoch int64
}

// roleCall needs the lock.
func (cs *clusters) roleCall(c *module.Call, used ...selection) *roleCall {
	key := roleKey{c.Role.Block, c.Role.Host}
	call := cs.roles[key]
	if call == nil {
		call = &roleCall{expected: map[selection][]*kube.Object{}}
		cs.roles[key] = call
	}
	for _, s := range used {
		if !slices.Contains(call.selections, s) {
			call.selections = append(call.selections, s)
		}
	}
	return call
}

func sameKeyError(role *module.Role, other string) error {
	return fmt.Errorf("the role %s is called twice with the id %q on one cluster. The other call is at %s. Give one of them another id",
		role.Name, role.ID, other)
}

// expectInRole needs the lock.
func (cs *clusters) expectInRole(c *module.Call, s selection, objects []*kube.Object) error {
	if call := cs.roleCall(c, s); c.Role.Certain {
		call.expected[s] = append(call.expected[s], objects...)
		key := setKey[selection]{s, c.Role.Name, c.Role.ID}
		if other, taken := cs.blocks[key]; taken && other != c.Role.Block {
			return sameKeyError(c.Role, other)
		}
		cs.blocks[key] = c.Role.Block
	}
	return nil
}

// roleSet returns the role's set on a cluster.
func (cs *clusters) roleSet(c *module.Call, cluster *apply.Applier, s selection) (*roleSet, error) {
	vars := variables{env: c.Env}
	takeOver := slices.Contains(vars.get("kube_take_over").Texts(), c.Role.Name)
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.roleCall(c, s)
	key := setKey[string]{cluster.ID, c.Role.Name, c.Role.ID}
	set := cs.sets[key]
	presentElsewhere := set != nil && set.block == c.Role.Block || cs.blocks[setKey[selection]{s, key.role, key.id}] == c.Role.Block
	if c.Role.Absent && presentElsewhere {
		return nil, fmt.Errorf("the role %s is absent for %s, and present for another host of the same cluster. "+
			"Give it one state, or id = inventory_hostname", c.Role.Name, c.Role.Host)
	}
	if set == nil || c.Role.Absent {
		name := record.Key{Name: c.Role.Name, ID: c.Role.ID, Namespace: cluster.RecordNamespace}
		set = &roleSet{block: c.Role.Block, epoch: c.Env.Epoch(), Set: &apply.Set{Key: name, TakeOver: takeOver}}
		cs.sets[key] = set
		if c.Role.Absent {
			delete(cs.sets, key)
		}
	}
	if set.block != c.Role.Block {
		return nil, sameKeyError(c.Role, set.block)
	}
	return set, vars.err
}

// enterRole returns the role's set, after checking all that the role will apply to the cluster. It is nil outside a role.
func (cs *clusters) enterRole(
	ctx context.Context, c *module.Call, cluster *apply.Applier, s selection, rendered []*kube.Object,
) (*apply.Set, error) {
	if c.Role == nil {
		return nil, nil
	}
	set, err := cs.roleSet(c, cluster, s)
	if err != nil {
		return nil, err
	}
	cs.mu.Lock()
	call := cs.roleCall(c)
	here := visit{s, cluster.Cluster}
	if !slices.Contains(call.visits, here) {
		call.visits = append(call.visits, here)
	}
	expected := call.expected[s]
	cleared := slices.Contains(call.cleared, here)
	delete(cs.unrenderedHandlers, handlerCall{c.Role.Block, c.Role.Host, c.Where.String()})
	cs.mu.Unlock()
	if !cleared {
		err = cluster.Preflight(ctx, set.Set, asRendered(expected, rendered))
		if err == nil {
			cs.mu.Lock()
			call.cleared = append(call.cleared, here)
			cs.mu.Unlock()
		}
	}
	if set.epoch != c.Env.Epoch() {
		set.Forget()
	}
	return set.Set, err
}

// asRendered prefers a task's objects to those that the walk saw, since an earlier task may have written its file anew.
func asRendered(expected, rendered []*kube.Object) []*kube.Object {
	current := map[kube.Ref]*kube.Object{}
	for _, o := range rendered {
		current[kube.RefOf(o)] = o
	}
	expected = slices.Clone(expected)
	for i, o := range expected {
		expected[i] = cmp.Or(current[kube.RefOf(o)], o)
	}
	return expected
}

// waiting says whether a task waits for its objects itself, and whether kube_wait_ready speaks for it.
func waiting(c *module.Call, vars *variables) (now, byDefault bool) {
	byDefault = !c.Args.Has("wait") && c.Role != nil && vars.get("kube_wait_ready").IsTrue()
	// A handler runs when its role is over.
	return c.Args.Bool("wait") || byDefault && c.Handler, byDefault
}

func (cs *clusters) waitAtEndOfRole(c *module.Call, cluster *apply.Applier, refs []kube.Ref) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	call := cs.roleCall(c)
	call.unready = append(call.unready, unready{cluster, refs})
}

// LeaveRole waits for what the role has applied. An object may need one from a later task to become ready, so no task waits itself.
func (cs *clusters) LeaveRole(ctx context.Context, role *module.Role, progress func(string)) error {
	var pending []unready
	cs.mu.Lock()
	if call := cs.roles[roleKey{role.Block, role.Host}]; call != nil {
		pending, call.unready = call.unready, nil
	}
	cs.mu.Unlock()
	for _, applied := range pending {
		cluster := *applied.cluster.Client
		cluster.Progress = progress
		// A later task may have deleted it, or its own time to live.
		refs := slices.DeleteFunc(applied.refs, func(ref kube.Ref) bool {
			o, err := cluster.Get(ctx, ref)
			return o == nil && err == nil
		})
		if err := wait.Ready(ctx, &cluster, refs); err != nil {
			return err
		}
	}
	return nil
}
