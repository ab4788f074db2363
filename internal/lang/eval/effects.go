package eval

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// An effect is what a lookup does outside the process: it runs a program, asks a server or writes a file.

// WithContext returns the scope in which lookups and loops stop when ctx ends.
func (s *Scope) WithContext(ctx context.Context) *Scope {
	inner := s.Again()
	inner.trail.ctx = ctx
	return inner
}

// Context ends when the evaluation is to stop.
func (s *Scope) Context() context.Context { return s.trail.ctx }

// WithoutEffects returns the scope in which a lookup that has an effect does not run, and gives an unknown value.
func (s *Scope) WithoutEffects() *Scope {
	inner := s.Again()
	inner.trail.withholding = true
	return inner
}

// MayAct is asked by a lookup before each effect.
func (s *Scope) MayAct() bool {
	if s.trail.withholding {
		s.trail.withheld++
		return false
	}
	return !s.source.IsOffline()
}

// Acted is called by a lookup after each effect.
func (s *Scope) Acted() {
	if s.env.AfterEffect != nil {
		s.env.AfterEffect()
	}
}

// readLazily evaluates a list or map for Jinja. Ansible evaluates only the entries that a text reads. Evaluating all is
// quicker and nobody can tell, unless one has an effect: then the entries of each map are put off until they are read.
func (s *Scope) readLazily(name string, node *value.Node) (value.Value, error) {
	if s.trail.withholding || !hasLazyParts(node) {
		return s.resolve(name, node, nil, drawAnew)
	}
	withheld := s.trail.withheld
	s.trail.withholding = true
	v, err := s.resolve(name, node, nil, drawAnew)
	s.trail.withholding = false
	if s.trail.withheld == withheld {
		return v, err
	}
	if node.Form == value.MapForm {
		return value.LazyMap(&entries{scope: s, name: name, node: node, read: map[string]value.Value{}}), nil
	}
	var items []value.Value
	for i, item := range node.Items {
		if v := s.readPart(fmt.Sprintf("%s[%d]", name, i), item); !v.IsOmitted() {
			items = append(items, v)
		}
	}
	return value.List(items...), nil
}

// hasLazyParts is true for a list, and for a map whose keys a lazy map can hold.
func hasLazyParts(node *value.Node) bool {
	return len(node.Items) > 0 && !slices.ContainsFunc(node.Keys, func(key value.Value) bool { return !key.IsString() })
}

// readPart returns an item or an entry, or the failure that stands for it.
func (s *Scope) readPart(name string, node *value.Node) value.Value {
	v, err := s.readLazily(name, node)
	if err != nil {
		return python.Fail(err)
	}
	return v
}

// entries is a map that evaluates each entry when it is first read. It lives for one rendering.
type entries struct {
	scope *Scope
	name  string
	node  *value.Node
	read  map[string]value.Value
}

func (e *entries) Keys() []string { return e.node.KeyNames() }

func (e *entries) Has(key string) bool { return e.node.Child(key) != nil }

func (e *entries) Get(key string) (value.Value, error) {
	node := e.node.Child(key)
	v, known := e.read[key]
	if !known && node != nil {
		v = e.scope.readPart(e.name+"."+key, node)
		e.read[key] = v
	}
	if node == nil || v.IsOmitted() {
		return value.Null(), &value.Undefined{Message: fmt.Sprintf("unknown key %q in %s", key, e.name)}
	}
	return v, nil
}
