package kubemodule

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

// roleCall is one role block on one host: what the walk saw it render, by cluster.
type roleCall struct {
	selections []selection
	expected   map[selection][]*kube.Object
}

type installKey struct {
	cluster, role, id string
}

type install struct {
	*kube.Install
	block, host string
	objects     []string
	epoch       int64
}

// roleCall needs the lock.
func (cs *Clusters) roleCall(c *module.Call, s *selection) *roleCall {
	key := c.Role.Block + "\x00" + c.Role.Host
	call := cs.roles[key]
	if call == nil {
		call = &roleCall{expected: map[selection][]*kube.Object{}}
		cs.roles[key] = call
	}
	if s != nil && !slices.Contains(call.selections, *s) {
		call.selections = append(call.selections, *s)
	}
	return call
}

func sameKeyError(role *module.Role, other string) error {
	return fmt.Errorf("the role %s is called twice with the id %q on one cluster. The other call is at %s. Give one of them another id",
		role.Name, role.ID, other)
}

// expect notes, during the walk, what a role's task renders.
func (cs *Clusters) expect(c *module.Call, objects []*kube.Object) error {
	if c.Role == nil {
		return nil
	}
	s, err := selectCluster(c)
	if err != nil {
		return err
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if call := cs.roleCall(c, &s); c.Role.Certain {
		call.expected[s] = append(call.expected[s], objects...)
		claim := fmt.Sprint(c.Role.Name, "\x00", c.Role.ID, s)
		if other, taken := cs.claims[claim]; taken && other != c.Role.Block {
			return sameKeyError(c.Role, other)
		}
		cs.claims[claim] = c.Role.Block
	}
	return nil
}

// enter returns the role's install on a cluster, after checking all that the role will apply there. It is nil outside a role.
func (cs *Clusters) enter(ctx context.Context, c *module.Call, client *kube.Client, s selection) (*kube.Install, error) {
	if c.Role == nil {
		return nil, nil
	}
	vars := variables{env: c.Env}
	takeOver := module.Args{"roles": vars.get("kube_take_over")}
	if vars.err != nil {
		return nil, vars.err
	}
	cs.mu.Lock()
	expected := cs.roleCall(c, &s).expected[s]
	var objects []string
	for _, o := range expected {
		objects = append(objects, kube.RefOf(o).Identity())
	}
	key := installKey{client.ID, c.Role.Name, c.Role.ID}
	in := cs.installs[key]
	if in == nil || c.Role.Absent {
		in = &install{block: c.Role.Block, host: c.Role.Host, objects: objects, epoch: c.Env.Epoch(), Install: &kube.Install{
			Role: c.Role.Name, ID: c.Role.ID, RecordNamespace: client.RecordNamespace,
			TakeOver: slices.Contains(takeOver.Strings("roles"), c.Role.Name),
		}}
		cs.installs[key] = in
		if c.Role.Absent {
			delete(cs.installs, key)
		}
	}
	cs.mu.Unlock()
	switch {
	case in.block != c.Role.Block:
		return nil, sameKeyError(c.Role, in.block)
	case in.host != c.Role.Host && len(objects) > 0 && len(in.objects) > 0 && !slices.Equal(in.objects, objects):
		return nil, fmt.Errorf("%s and %s render different objects for the role %s on one cluster, so each would take the other's for orphans. "+
			"Run it on one host, or give it id = inventory_hostname", in.host, c.Role.Host, c.Role.Name)
	case c.Role.Absent:
		return in.Install, nil
	}
	err := client.Preflight(ctx, in.Install, expected)
	if in.epoch != c.Env.Epoch() {
		in.Forget()
	}
	return in.Install, err
}

// FinishRole reports the orphans on each cluster that the role reaches, and deletes them if asked.
func (cs *Clusters) FinishRole(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cs.mu.Lock()
	selections := slices.Clone(cs.roleCall(c, nil).selections)
	cs.mu.Unlock()
	guessed := len(selections) == 0
	if guessed {
		s, err := selectCluster(c)
		selections = append(selections, s)
		if err != nil {
			return plan, err
		}
	}
	var changes []*kube.Change
	var acts []func(context.Context) error
	seen, leftovers := map[string]bool{}, map[*kube.Client][]*kube.Change{}
	for _, s := range selections {
		client, err := cs.connectTo(ctx, c, s)
		if guessed && !c.Role.Absent && errors.Is(err, kube.ErrNoKubeconfig) || err == nil && seen[client.ID] {
			continue
		} else if err != nil {
			return plan, err
		}
		seen[client.ID] = true
		left, act, err := cs.planLeftovers(ctx, c, client, s)
		if err != nil {
			return plan, err
		}
		changes, leftovers[client] = append(changes, left...), left
		if act != nil {
			acts = append(acts, act)
		}
	}
	if c.Role.Absent || c.Role.Prune {
		// Acts run from last to first, so a member is cleared once its object, and so its operator's hold on it, is gone.
		left, memberActs, err := cs.planMembers(ctx, c, leftovers, seen)
		if err != nil {
			return plan, err
		}
		changes, acts = append(changes, left...), append(memberActs, acts...)
	}
	if !c.Role.Absent && !c.Role.Prune {
		changes = slices.DeleteFunc(changes, func(change *kube.Change) bool { return change.Action == kube.Unchanged })
	}
	report(c, &plan.Result, changes)
	if slices.ContainsFunc(changes, func(change *kube.Change) bool { return change.Action == kube.Orphaned }) {
		plan.Msg += "\nThe role no longer renders these. To delete them, run with --prune."
	}
	plan.Show = plan.Msg != ""
	if len(acts) > 0 {
		plan.Changed = true
		plan.Msg = cmp.Or(plan.Msg, "brought the role's record up to date")
		plan.Rehearse = rehearsed
		plan.Act = func(ctx context.Context, _ *module.Result) (err error) {
			for i := len(acts) - 1; i >= 0 && err == nil; i-- {
				err = acts[i](ctx)
			}
			return err
		}
	}
	return plan, nil
}

func (cs *Clusters) planLeftovers(ctx context.Context, c *module.Call, client *kube.Client, s selection) ([]*kube.Change, func(context.Context) error, error) {
	owner, err := cs.enter(ctx, c, client, s)
	if err != nil {
		return nil, nil, err
	}
	left, err := client.PlanLeftovers(ctx, owner, c.Role.Prune, c.Role.Absent)
	if err != nil {
		return nil, nil, err
	}
	if !left.RecordDiffers && !slices.ContainsFunc(left.Changes, func(change *kube.Change) bool { return change.Action.Changes() }) {
		return left.Changes, nil, nil
	}
	return left.Changes, func(ctx context.Context) error {
		if _, err := client.Lock(ctx); err != nil {
			return err
		}
		return client.ClearLeftovers(ctx, owner, left)
	}, nil
}
