package eval

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/literal"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// This file holds what Ansible did otherwise before 2.19, outside the rendering of a single text.

// Dialect is whose templating the step follows.
func (s *Scope) Dialect() jinja.Dialect { return max(s.source.Templating(), s.env.Templating) }

// keepingOmit evaluates a variable or the items of a loop. Before 2.19, omit stayed in those until they reached a task's arguments.
func (s *Scope) keepingOmit(node *value.Node) (value.Value, error) {
	if !s.source.Templating().IsOlder() {
		return s.Node(node)
	}
	return s.build(node, func(leaf *value.Node) (value.Value, error) {
		v, err := s.rawLeaf(leaf)
		if v.IsOmitted() && leaf != node {
			return s.env.jinja.OmitText(), err
		}
		return v, err
	})
}

// withoutOmit drops the text that stands for omit from the lists and maps in v.
func (s *Scope) withoutOmit(v value.Value) value.Value {
	if v.IsUsual() {
		return v
	}
	isDropped := func(item value.Value) bool { return item.AsString() == s.env.jinja.OmitText().AsString() }
	v = v.MapItems(func(_, item value.Value) value.Value { return s.withoutOmit(item) })
	if v.IsList() {
		return value.List(slices.DeleteFunc(slices.Clone(v.Items()), isDropped)...)
	}
	if !v.IsMap() {
		return v
	}
	var kept value.MapBuilder
	for key, item := range v.Entries() {
		if !isDropped(item) {
			kept.Put(key, item)
		}
	}
	return kept.Value()
}

// LoopItems evaluates the keyword loop.
func (s *Scope) LoopItems(node *value.Node) (value.Value, error) {
	items, err := s.keepingOmit(node)
	if err != nil {
		return items, err
	}
	return s.RenderAgain(items, node.Where)
}

// olderTerms is what with_NAME gives its lookup before 2.19.
// Omit is a text there, and a map is not put into a list, so some lookups go through its keys.
func (s *Scope) olderTerms(lookup string, terms value.Value) value.Value {
	if terms.IsOmitted() {
		return s.env.jinja.OmitText()
	}
	if python.IsMapping(terms) && slices.Contains([]string{"items", "flattened", "fileglob"}, lookup) {
		keys, _ := python.Iterate(terms) // A map always has keys to go through.
		return value.List(keys...)
	}
	return terms
}

// AsFact returns a value as set_fact sets it.
func (s *Scope) AsFact(v value.Value, where source.Position) (value.Value, error) {
	word := strings.ToLower(v.AsString())
	if s.source.Templating() == jinja.Older && slices.Contains([]string{"true", "yes", "false", "no"}, word) {
		return value.Bool(word == "true" || word == "yes"), nil
	}
	return s.RenderAgain(v, where)
}

// leftAsWritten is a variable of hostvars before 2.19: each text in it that needs an undefined variable stays as it was written.
func (s *Scope) leftAsWritten(name string, definition *value.Node) (value.Value, error) {
	return definition.Build(func(leaf *value.Node) (value.Value, error) {
		v, err := s.Resolve("an entry of "+name, leaf)
		if value.IsUndefined(err) && leaf.Form == value.TemplateForm && !leaf.Secret {
			s.Unrendered(leaf.Value.AsString())
			return leaf.Value, nil
		}
		return v, err
	})
}

// spelt returns the list or map that a text spells. Inventories for Ansible before 2.19 build them so, with Jinja's loops.
func (s *Scope) spelt(text value.Value) value.Value {
	v, ok := literal.Rendered(text.AsString())
	if !ok {
		return text
	}
	return s.Derive(v, text)
}

// holdsInOlder takes any value for a condition, as Python's if does.
func (s *Scope) holdsInOlder(v value.Value, where source.Position) (bool, error) {
	if spelt, err := v.ToBool(); v.AsString() != "" && err == nil && !spelt {
		s.Warnf(where, "A condition is a string, not true or false", "It is the text %s, which counts as true. Add | bool.", v.Shown())
	}
	return python.Truth(v)
}
