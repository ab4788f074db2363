package expr

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// errType marks a value that does not fit its declared type.
var errType = errors.New("wrong type")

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
	c.problems = append(c.problems, &source.Problem{Summary: summary, Detail: detail, Where: c.node.Nearest(path).Range(), Cause: errType})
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
		wanted = "a list"
		if empty || value.IsList(v) {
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
			v = value.Null()
			if defaults != nil && !defaults.DefaultValues[key].IsNull() {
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
