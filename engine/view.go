package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/render"
	"github.com/runner/runner/internal/value"
)

// view is the variables of one host at one step, with Ansible's precedence. It implements expr.Source.
type view struct {
	*batch
	position
	ctx    context.Context // A fact is gathered in the middle of evaluating an expression.
	member *member
	// step is nil for a host seen through hostvars, which has no play, role or task variables.
	step *playbook.Step
	// own holds item, and the result that until and changed_when look at.
	own value.Vars
	// peeking is set while looking ahead, which must not connect for facts.
	peeking bool
	// connecting is set while working out how to connect, which cannot wait for facts.
	connecting bool
	// foreign is set when another host looks in through hostvars.
	foreign bool
	cached  *expr.Scope
}

func (v *view) scope() *expr.Scope {
	if v.cached == nil {
		v.cached = v.env.Scope(v)
	}
	return v.cached
}

// with returns the view with one more variable on top.
func (v *view) with(name string, to cty.Value) *view {
	inner := *v
	inner.own, inner.cached = value.Vars{name: value.Const(to)}, nil
	for key, node := range v.own {
		if key != name {
			inner.own[key] = node
		}
	}
	return &inner
}

func (v *view) Host() string    { return v.member.name }
func (v *view) Hosts() []string { return v.inventory.Load().Hosts() }

func (v *view) Other(name string) expr.Source {
	if _, ok := v.inventory.Load().Host(name); !ok {
		return nil
	}
	return &view{
		batch: v.batch, position: v.position, ctx: v.ctx, member: v.run.member(name), peeking: v.peeking,
		foreign: v.foreign || name != v.member.name,
	}
}

func (v *view) Dirs(kind string) []string {
	s := v.step
	if s == nil && v.play == nil {
		return []string{".", v.place().Dir}
	} else if s == nil {
		s = v.play.Step
	}
	key := dirsKey{s, kind, v.place().Dir}
	dirs, _ := v.dirs.Get(key, func() ([]string, error) {
		if kind == "files" && key.inventory != "" {
			return append(s.Dirs(kind), key.inventory), nil
		}
		return s.Dirs(kind), nil
	})
	return dirs
}

type dirsKey struct {
	step            *playbook.Step
	kind, inventory string
}

func (v *view) UseImage(original, rewritten string) {
	if v.walk != nil && !v.quiet && v.step != nil && v.step.Kind == playbook.TaskStep {
		v.walk.preview.Images[rewritten] = cmp.Or(v.walk.preview.Images[rewritten], original)
	}
}

func (v *view) place() *inventory.Host {
	m := v.member
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.place == nil {
		found, _ := v.inventory.Load().Host(m.name)
		m.place = &found
	}
	return m.place
}

// layers yields the sets of variables from the strongest to the weakest, down to the inventory.
// The host's own runtime variables may be read only while it runs.
func (v *view) layers(yield func(value.Vars) bool) {
	ok := yield(v.own)
	for i := len(v.extra) - 1; ok && i >= 0; i-- {
		ok = yield(v.extra[i])
	}
	fromSteps := func(ofRoles bool) {
		for s := v.step; ok && s != nil; s = s.Parent {
			if s.Vars != nil && (s.Kind == playbook.RoleStep) == ofRoles {
				ok = yield(s.Vars)
			}
		}
	}
	fromSteps(true)
	if ok {
		v.member.mu.Lock()
		ok = yield(v.member.vars)
		v.member.mu.Unlock()
	}
	fromSteps(false)
	place := v.place()
	for _, layers := range [][]value.Vars{place.HostLayers, place.GroupLayers} {
		for i := len(layers) - 1; ok && i >= 0; i-- {
			ok = yield(layers[i])
		}
	}
}

// declarations yields the sets of variable blocks, from the nearest to the farthest.
func (v *view) declarations(yield func(*playbook.Variables) bool) {
	if v.book == nil {
		return
	}
	for s := v.step; s != nil; s = s.Parent {
		if s.Kind == playbook.RoleStep && !yield(s.Role.Variables) {
			return
		}
	}
	if !yield(v.book.Variables) {
		return
	}
	for i := 0; v.play != nil && i < len(v.play.Roles); i++ {
		if !yield(v.play.Roles[len(v.play.Roles)-1-i].Variables) {
			return
		}
	}
	yield(v.book.Common)
}

func (v *view) Declaration(name string) *expr.Variable {
	for variables := range v.declarations {
		if declared := variables.ByName[name]; declared != nil {
			return declared
		}
	}
	return nil
}

func (v *view) Definition(name string) (*value.Node, error) {
	if node := v.magic(name); node != nil {
		return node, nil
	}
	if v.foreign && v.walk != nil && v.play != nil && v.book.Runtime[name] {
		v.walk.unshardable(v.play.Where, fmt.Sprintf("it reads %s, another host's result, through hostvars", name))
	}
	for layer := range v.layers {
		if node := layer[name]; node != nil {
			return node, nil
		}
	}
	for variables := range v.declarations {
		if declared := variables.ByName[name]; declared != nil && declared.Default != nil {
			return declared.Default, nil
		}
	}
	if fact, ok := strings.CutPrefix(name, "ansible_"); ok {
		return v.fallback(fact)
	}
	return nil, nil
}

func (v *view) Names() []string {
	names := append(magicNames(), "hostvars")
	for layer := range v.layers {
		names = slices.AppendSeq(names, maps.Keys(layer))
	}
	if v.step == nil {
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	for variables := range v.declarations {
		names = slices.AppendSeq(names, maps.Keys(variables.ByName))
	}
	for _, fact := range append(host.FactNames(), "facts") {
		names = append(names, "ansible_"+fact)
	}
	return names
}

// conditions evaluates the when of the step and of the blocks around it. As in Ansible, a block's holds
// for each of its tasks anew. A role's or a phase's was decided at its door.
func (v *view) conditions() (bool, error) {
	var whens []hcl.Expression
	for s := v.step; s != nil && (s == v.step || s.Kind == playbook.BlockStep); s = s.Parent {
		if s.When != nil {
			whens = append(whens, s.When)
		}
	}
	var unknown error
	for _, when := range slices.Backward(whens) {
		yes, err := v.scope().Condition(when)
		switch {
		case errors.Is(err, value.ErrUnknown):
			unknown = err
		case err != nil && unknown != nil:
			return false, render.Uncertain{Err: err}
		case !yes:
			return false, err
		}
	}
	return unknown == nil, unknown
}
