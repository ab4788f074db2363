package expr

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Variable is a variable block.
type Variable struct {
	Name, Description string
	Where             hcl.Range
	Type              cty.Type
	TypeDefaults      *typeexpr.Defaults
	Default           *value.Node
	// TypeText and DefaultText are as written, for the docs.
	TypeText, DefaultText string
	// Sensitive lists the secret paths; "*" is any key, and an empty path is the whole value.
	Sensitive   [][]string
	Validations []Validation
}

// Validation is one rule. With Loop it is checked for each item; At is the path that a failure points to.
type Validation struct {
	Condition, Message, Loop, At hcl.Expression
	// Warning lets the run go on.
	Warning bool
}

func (d *Variable) hide(v cty.Value, secrets *secret.Set) {
	for _, path := range d.Sensitive {
		hidePath(v, path, secrets)
	}
}

func hidePath(v cty.Value, path []string, secrets *secret.Set) {
	if len(path) == 0 {
		secrets.AddValue(v)
	} else if value.IsMap(v) || value.IsList(v) {
		for key, inner := range v.Elements() {
			if path[0] == "*" || path[0] == value.Text(key) {
				hidePath(inner, path[1:], secrets)
			}
		}
	}
}

// Hide registers the secrets that are written out in one definition, even if it is never used.
func (d *Variable) Hide(node *value.Node, secrets *secret.Set) {
	if len(d.Sensitive) == 0 {
		return
	}
	written, _ := node.Build(func(leaf *value.Node) (cty.Value, error) {
		if leaf.Form != value.Literal {
			return cty.DynamicVal, nil
		}
		return leaf.Value, nil
	})
	d.hide(written, secrets)
}

// Validate checks a variable's type and rules. A rule that depends on an unknown value passes for now.
func (s *Scope) Validate(d *Variable) source.Problems {
	node, _ := s.source.Definition(d.Name)
	if len(d.Validations) == 0 && (node == nil || node == d.Default) {
		return nil
	}
	if _, err := s.Variable(d.Name); err != nil {
		// With no rule to check, a variable that nothing uses may stay unresolved.
		if len(d.Validations) == 0 && !errors.Is(err, errType) {
			return nil
		}
		return source.At(d.Where, err)
	}
	var problems source.Problems
	for _, rule := range d.Validations {
		items := []cty.Value{cty.NilVal}
		if rule.Loop != nil {
			over, err := s.Eval(rule.Loop)
			items = nil
			if err == nil {
				items, err = Items(over)
			}
			if !errors.Is(err, value.ErrUnknown) {
				problems = append(problems, source.At(rule.Loop.Range(), err)...)
			}
		}
		for _, item := range items {
			problems = append(problems, s.checkRule(d, node, rule, item)...)
		}
	}
	return problems
}

func (s *Scope) checkRule(d *Variable, node *value.Node, rule Validation, item cty.Value) source.Problems {
	if rule.Loop != nil {
		s.extra = map[string]cty.Value{"item": item}
		defer func() { s.extra = nil }()
	}
	ok, err := s.Condition(rule.Condition)
	if ok || errors.Is(err, value.ErrUnknown) {
		return nil
	}
	message, at := cty.NilVal, cty.EmptyTupleVal
	if err == nil {
		message, err = s.Eval(rule.Message)
	}
	if err == nil && rule.At != nil {
		at, err = s.Eval(rule.At)
	}
	if err != nil {
		return source.At(rule.Condition.Range(), err)
	}
	where := rule.Condition.Range()
	if node != nil && node != d.Default && value.IsList(at) {
		var path []string
		for _, key := range at.Elements() {
			path = append(path, value.Text(key))
		}
		where = node.Nearest(path).Range()
	}
	if rule.Warning {
		return source.Problems{source.Warnf(where, "Doubtful value for "+d.Name, "%s", value.Text(message))}
	}
	return source.Problems{source.Errorf(where, "Invalid value for "+d.Name, "%s", value.Text(message))}
}

// Items returns what a loop goes over: a list's items, or a map's entries as key and value.
func Items(over cty.Value) ([]cty.Value, error) {
	switch {
	case !over.IsKnown():
		return nil, value.ErrUnknown
	case over.IsNull():
		return nil, nil
	case value.IsList(over):
		return over.AsValueSlice(), nil
	case value.IsMap(over):
		var items []cty.Value
		for key, inner := range over.Elements() {
			items = append(items, cty.ObjectVal(map[string]cty.Value{"key": key, "value": inner}))
		}
		return items, nil
	}
	return nil, fmt.Errorf("a loop needs a list or a map, not %s", value.Kind(over))
}
