package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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
type Validation struct{ Condition, Message, Loop, At hcl.Expression }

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

// ErrType marks a value that does not fit its declared type.
var ErrType = errors.New("wrong type")

func (d *Variable) conform(v cty.Value, node *value.Node) (cty.Value, error) {
	return Conform(v, d.Type, d.TypeDefaults, d.Name, node)
}

// Conform converts v to a type, as people write it in YAML and INI. Unlike cty's conversion it refuses
// unknown keys, and leaves the items of a list(any) or map(any) as they are. node gives errors their lines.
func Conform(v cty.Value, ty cty.Type, defaults *typeexpr.Defaults, name string, node *value.Node) (cty.Value, error) {
	c := conformer{name: name, node: node}
	return c.convert(v, ty, defaults, nil), c.problems.Err()
}

type conformer struct {
	name     string
	node     *value.Node
	problems source.Problems
}

func (c *conformer) refuse(path []string, summary, detail string) cty.Value {
	c.problems = append(c.problems, &source.Problem{Summary: summary, Detail: detail, Where: c.node.Nearest(path).Range(), Cause: ErrType})
	return cty.DynamicVal
}

func (c *conformer) label(path []string) string {
	return strings.Join(append([]string{c.name}, path...), ".")
}

func (c *conformer) convert(v cty.Value, ty cty.Type, defaults *typeexpr.Defaults, path []string) cty.Value {
	if !v.IsKnown() || ty == cty.DynamicPseudoType || ty == cty.NilType {
		return v
	}
	// A key with nothing after it is null in YAML, and Helm values write {} for an empty list.
	empty := v.IsNull() || v.CanIterateElements() && v.LengthInt() == 0
	wanted := "a map"
	switch {
	case v.IsNull() && (len(path) == 0 || !ty.IsObjectType()):
		return value.Null()
	case ty.IsPrimitiveType():
		if converted, ok := primitive(v, ty); ok {
			return converted
		}
		wanted = strings.Replace("a "+ty.FriendlyName(), "a bool", "true or false", 1)
	case ty.IsObjectType():
		if empty || value.IsMap(v) {
			return c.object(value.Fields(v), ty, defaults, path)
		}
	case ty.IsMapType():
		if empty || value.IsMap(v) {
			fields := value.Fields(v)
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				fields[key] = c.element(fields[key], ty.ElementType(), child(defaults, ""), append(path, key))
			}
			return cty.ObjectVal(fields)
		}
	default:
		if wanted = "a list"; empty || value.IsList(v) {
			return c.list(v.AsValueSlice(), ty, defaults, path)
		}
	}
	got := value.Kind(v)
	if v.Type().IsPrimitiveType() {
		got = value.JSON(v)
	}
	return c.refuse(path, "Wrong type for "+c.label(path), fmt.Sprintf("It must be %s, not %s.", wanted, got))
}

func (c *conformer) element(v cty.Value, ty cty.Type, defaults *typeexpr.Defaults, path []string) cty.Value {
	if v.IsNull() && ty.IsPrimitiveType() {
		return c.refuse(path, c.label(path)+" has no value", "Give it one, or remove it.")
	}
	return c.convert(v, ty, defaults, path)
}

func primitive(v cty.Value, ty cty.Type) (cty.Value, bool) {
	switch {
	case v.Type() == ty || !v.Type().IsPrimitiveType():
		return v, v.Type() == ty
	case ty == cty.String:
		return cty.StringVal(value.Text(v)), true
	case ty == cty.Bool:
		yes, err := value.Bool(v)
		return cty.BoolVal(yes), err == nil
	}
	n, err := cty.ParseNumberVal(strings.TrimSpace(value.Text(v)))
	return n, err == nil && !n.AsBigFloat().IsInf()
}

func child(defaults *typeexpr.Defaults, key string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[key]
}

func (c *conformer) list(items []cty.Value, ty cty.Type, defaults *typeexpr.Defaults, path []string) cty.Value {
	if ty.IsTupleType() && len(items) != ty.Length() {
		return c.refuse(path, "Wrong length for "+c.label(path), fmt.Sprintf("It must have %d items.", ty.Length()))
	}
	for i, item := range items {
		index := strconv.Itoa(i)
		if ty.IsTupleType() {
			items[i] = c.element(item, ty.TupleElementType(i), child(defaults, index), append(path, index))
		} else {
			items[i] = c.element(item, ty.ElementType(), child(defaults, ""), append(path, index))
		}
	}
	return cty.TupleVal(items)
}

func (c *conformer) object(fields map[string]cty.Value, ty cty.Type, defaults *typeexpr.Defaults, path []string) cty.Value {
	known := slices.Sorted(maps.Keys(ty.AttributeTypes()))
	misspelt := false
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !ty.HasAttribute(key) {
			misspelt = true
			c.refuse(append(path, key), fmt.Sprintf("Unknown key %q in %s", key, c.label(path)), source.SuggestOrList(key, known))
		}
	}
	for _, key := range known {
		v, given := fields[key]
		if !given || v.IsNull() {
			if v = value.Null(); defaults != nil && !defaults.DefaultValues[key].IsNull() {
				v = defaults.DefaultValues[key]
			}
		}
		if !v.IsNull() {
			v = c.convert(v, ty.AttributeType(key), child(defaults, key), append(path, key))
		} else if !ty.AttributeOptional(key) && !misspelt {
			c.refuse(path, fmt.Sprintf("%s lacks the key %q", c.label(path), key), "It is required.")
		}
		fields[key] = v
	}
	return cty.ObjectVal(fields)
}

// Validate checks a variable's type and rules. A rule that depends on an unknown value passes for now.
func (s *Scope) Validate(d *Variable) source.Problems {
	node, _ := s.source.Definition(d.Name)
	if len(d.Validations) == 0 && (node == nil || node == d.Default) {
		return nil
	}
	if _, err := s.Variable(d.Name); err != nil {
		// With no rule to check, a variable that nothing uses may stay unresolved.
		if len(d.Validations) == 0 && !errors.Is(err, ErrType) {
			return nil
		}
		return source.At(d.Where, err)
	}
	var problems source.Problems
	for _, rule := range d.Validations {
		items := []cty.Value{cty.NilVal}
		if rule.Loop != nil {
			over, err := s.Eval(rule.Loop)
			if items = nil; err == nil {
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
