package eval

import (
	"fmt"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Node evaluates a definition.
func (s *Scope) Node(node *value.Node) (value.Value, error) { return s.build(node, s.leaf) }

func (s *Scope) build(node *value.Node, evaluate func(leaf *value.Node) (value.Value, error)) (value.Value, error) {
	if len(node.Items) == 0 {
		return node.Build(evaluate)
	}
	if known, ok := s.env.constants.Load(node); ok {
		return known.(value.Value), nil
	}
	constant := true
	v, err := node.Build(func(leaf *value.Node) (value.Value, error) {
		constant = constant && (leaf.Form == value.LiteralForm || leaf.Form == value.EncryptedForm)
		return evaluate(leaf)
	})
	if constant && err == nil {
		s.env.constants.Store(node, v)
	}
	return v, err
}

func (s *Scope) leaf(leaf *value.Node) (value.Value, error) {
	v, err := s.rawLeaf(leaf)
	if leaf.Form == value.TemplateForm && s.Dialect().IsOlder() {
		v = s.withoutOmit(v)
	}
	return v, err
}

func (s *Scope) rawLeaf(leaf *value.Node) (v value.Value, err error) {
	switch leaf.Form {
	case value.TemplateForm:
		v, err = s.reuseValue(leaf, func() (value.Value, error) { return s.renderOnce(leaf) })
		if python.IsAbsent(v) {
			s.Warnf(leaf.Where, "An if with no else gives an empty text", "Ansible 2.20 refuses that. Add else ''.")
			v = value.String("")
		}
	case value.ExpressionForm:
		v, err = s.reuseValue(leaf, func() (value.Value, error) { return leaf.Expr.Eval(s) })
	case value.EncryptedForm:
		plain, err := s.env.vault.Decrypt([]byte(leaf.Value.AsString()))
		return s.env.Secrets.Mark(value.String(string(plain))), source.At(leaf.Where, err).Err()
	default:
		v = leaf.Value
	}
	if leaf.Secret {
		return s.env.Secrets.Mark(v), source.At(leaf.Where, err).Conceal(leaf.Where.File).Err()
	}
	return v, err
}

// Condition evaluates e as true or false. The error is value.ErrUnknown when it cannot be told yet.
func (s *Scope) Condition(e value.Expression) (bool, error) {
	v, err := e.Eval(s)
	if err != nil {
		return false, err
	}
	if !v.IsKnown() {
		return false, value.ErrUnknown
	}
	yes, err := v.ToBool()
	if err != nil && v.IsString() {
		return false, source.Errorf(e.Where(), "A condition must be true or false",
			"This is the text %s. Write the expression without quotes or braces.", v.Shown())
	}
	return yes, source.At(e.Where(), err).Err()
}

// As evaluates e and converts the result. The error is value.ErrUnknown when a part of it is not known yet.
func As[T any](s *Scope, e value.Expression, convert func(value.Value) (T, error)) (result T, err error) {
	v, err := e.Eval(s)
	if err != nil {
		return result, err
	}
	if !v.IsWhollyKnown() {
		return result, value.ErrUnknown
	}
	result, err = convert(v)
	return result, source.At(e.Where(), err).Err()
}

// Text is As for any value, as text.
func (s *Scope) Text(e value.Expression) (string, error) {
	return As(s, e, func(v value.Value) (string, error) { return v.Text(), nil })
}

// Items evaluates what a loop goes over: a list's items, or a map's entries as key and value.
// The error is value.ErrUnknown when not even their number is known.
func (s *Scope) Items(e value.Expression) ([]value.Value, error) {
	over, err := e.Eval(s)
	switch {
	case err != nil:
		return nil, err
	case !over.IsKnown():
		return nil, value.ErrUnknown
	case over.IsScalar():
		return nil, source.At(e.Where(), fmt.Errorf("a loop needs a list or a map, not %s", over.Describe()))
	}
	items := over.Items()
	if items == nil {
		// The engine takes nil for a loop that failed, and would evaluate it again.
		items = []value.Value{}
	}
	for key, inner := range over.Sorted() {
		items = append(items, value.Object(map[string]value.Value{"key": value.String(key), "value": inner}))
	}
	return items, nil
}
