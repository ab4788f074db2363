package eval

import (
	"errors"

	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// Variable is a variable block.
type Variable struct {
	Name, Description string
	Where             source.Position
	Type              schema.Type
	Default           *value.Node
	// TypeText and DefaultText are as written, for the docs.
	TypeText, DefaultText string
	// Sensitive lists the secret paths; "*" is any key, and an empty path is the whole value.
	Sensitive   [][]string
	Validations []Validation
}

// Validation is one rule. With Loop it is checked for each item; At is the path that a failure points to.
type Validation struct {
	Condition, Message, Loop, At value.Expression
	// Warning makes a failure a warning, which refuses nothing.
	Warning bool
}

// mark returns v with its sensitive parts registered and marked as secrets.
func (d *Variable) mark(v value.Value, secrets *secret.Set) value.Value {
	for _, path := range d.Sensitive {
		v = markPath(v, path, secrets)
	}
	return v
}

func markPath(v value.Value, path []string, secrets *secret.Set) value.Value {
	if len(path) == 0 {
		return secrets.Mark(v)
	}
	return v.MapItems(func(key, inner value.Value) value.Value {
		if path[0] == "*" || path[0] == key.KeyName() {
			return markPath(inner, path[1:], secrets)
		}
		return inner
	})
}

// Hide registers the secrets that are written out in one definition, even if it is never used.
func (d *Variable) Hide(node *value.Node, secrets *secret.Set) {
	if len(d.Sensitive) == 0 {
		return
	}
	written, _ := node.Build(func(leaf *value.Node) (value.Value, error) {
		if leaf.Form != value.LiteralForm {
			return value.Unknown(), nil
		}
		return leaf.Value, nil
	})
	d.mark(written, secrets)
}

// Validate checks the types and rules of variables. A rule that depends on an unknown value passes for now.
func (s *Scope) Validate(variables []*Variable) source.Problems {
	var problems source.Problems
	for _, declared := range variables {
		problems = append(problems, s.validate(declared)...)
	}
	return problems.Unique()
}

func (s *Scope) validate(d *Variable) (problems source.Problems) {
	node, _ := s.source.Definition(d.Name)
	if node == d.Default {
		node = nil
	}
	if len(d.Validations) == 0 && node == nil {
		return nil
	}
	if _, err := s.Variable(d.Name); err != nil {
		// With no rule to check, a variable that nothing uses may stay unresolved.
		if len(d.Validations) == 0 && !errors.Is(err, schema.ErrType) {
			return nil
		}
		return source.At(d.Where, err)
	}
	for _, rule := range d.Validations {
		if rule.Loop == nil {
			problems = append(problems, s.checkRule(d, node, rule)...)
			continue
		}
		items, err := s.Items(rule.Loop)
		if !errors.Is(err, value.ErrUnknown) {
			problems = append(problems, source.At(rule.Loop.Where(), err)...)
		}
		for _, item := range items {
			problems = append(problems, s.With("item", item).checkRule(d, node, rule)...)
		}
	}
	return problems
}

// checkRule points to given, the user's own definition, if there is one.
func (s *Scope) checkRule(d *Variable, given *value.Node, rule Validation) source.Problems {
	ok, err := s.Condition(rule.Condition)
	if ok || errors.Is(err, value.ErrUnknown) {
		return nil
	}
	message, at := value.Null(), value.List()
	if err == nil {
		message, err = rule.Message.Eval(s)
	}
	if err == nil && rule.At != nil {
		at, err = rule.At.Eval(s)
	}
	where := rule.Condition.Where()
	if err != nil {
		return source.At(where, err)
	}
	if given != nil && at.IsList() {
		where = given.Nearest(at.Texts()).Where
	}
	text := s.env.Secrets.HideValue(message).Text()
	if rule.Warning {
		return source.Problems{source.Warnf(where, "Doubtful value for "+d.Name, "%s", text)}
	}
	return source.Problems{source.Errorf(where, "Invalid value for "+d.Name, "%s", text)}
}
