package yamlplaybook

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// written is nil for a keyword that is left out.
func written(node *value.Node) value.Expression {
	if node.IsNull() {
		return nil
	}
	return eval.Written(node)
}

// conditions holds if all in a list do. It stops at the first that does not, as those after it may rely on that.
func conditions(node *value.Node) value.Expression {
	all := oneOrMore(node)
	if len(all) == 0 {
		return nil
	}
	return eval.Func{At: node.Where, Do: func(s *eval.Scope) (value.Value, error) {
		failed, err := firstFalse(s, all)
		return value.Bool(failed == nil), err
	}}
}

func firstFalse(s *eval.Scope, all []*value.Node) (_ *value.Node, unknown error) {
	for _, condition := range all {
		yes, err := s.Holds(condition)
		switch {
		case errors.Is(err, value.ErrUnknown):
			unknown = err
		case err != nil && unknown != nil:
			return nil, unknown
		case !yes:
			return condition, err
		}
	}
	return nil, unknown
}

// assertions turns assert's that into what the module takes from YAML: a map with the first assertion that does not hold, if any.
func assertions(node *value.Node) *value.Node {
	return eval.Func{At: node.Where, Do: func(s *eval.Scope) (value.Value, error) {
		failed, err := firstFalse(s, listedConditions(s, node))
		if failed == nil {
			return value.Object(nil), err
		}
		return value.Object(map[string]value.Value{"assertion": failed.Raw()}), err
	}}.Node()
}

// listedConditions lets a variable hold the list. If that is written out, its conditions are as trusted as the playbook.
func listedConditions(s *eval.Scope, node *value.Node) (all []*value.Node) {
	text := node.Value.AsString()
	if !eval.IsAllTemplate(text) {
		return oneOrMore(node)
	}
	if list := s.Definition(strings.Trim(text, "{} \n")); list != nil && list.Form == value.ListForm {
		return list.Items
	}
	list, err := s.Node(node)
	if err != nil || !list.IsList() {
		return oneOrMore(node)
	}
	for _, item := range list.Items() {
		all = append(all, eval.Computed(item, node.Where))
	}
	return all
}

// shownVariable turns debug's var into what the module takes from YAML: a map of the expression to its value.
func shownVariable(node *value.Node) *value.Node {
	return eval.Func{At: node.Where, Do: func(s *eval.Scope) (value.Value, error) {
		name, err := s.Node(node)
		if err != nil || name.IsNull() || !name.IsKnown() {
			return name, err
		}
		v, err := s.Bare(node)
		if undefined, ok := errors.AsType[*value.Undefined](err); ok {
			v, err = value.String("<< error 1 - "+undefined.Message+" >>"), nil
			if s.Dialect().IsOlder() {
				v = value.String("VARIABLE IS NOT DEFINED!")
			}
		}
		return value.Object(map[string]value.Value{name.Text(): v}), err
	}}.Node()
}

// environment takes a map or a list of them, and spells the values as Python does.
func environment(node *value.Node) value.Expression {
	if node.IsNull() {
		return nil
	}
	return eval.Func{At: node.Where, Do: func(s *eval.Scope) (value.Value, error) {
		var merged value.MapBuilder
		for _, part := range oneOrMore(node) {
			given, err := s.Node(part)
			if err != nil || !given.IsWhollyKnown() {
				return value.Unknown(), err
			}
			if !given.IsMap() && !isEmpty(given) {
				s.Warnf(part.Where, "This environment is passed over", "It must be a map, and is %s.", given.Describe())
			}
			for name, v := range given.Entries() {
				text, err := python.Str(v)
				if err != nil {
					return v, err
				}
				merged.Put(name, s.Derive(value.String(text), v))
			}
		}
		return merged.Value(), nil
	}}
}

func isEmpty(v value.Value) bool {
	if v.IsScalar() {
		return v.Text() == ""
	}
	return v.Len() == 0
}

func loop(node *value.Node) value.Expression {
	return eval.Func{At: node.Where, Do: func(s *eval.Scope) (value.Value, error) {
		items, err := s.LoopItems(node)
		if err == nil && items.IsKnown() && !items.IsList() {
			err = fmt.Errorf("the `loop` value must resolve to a 'list', not '%s'. For a map, add | dict2items; for a lookup, use query()",
				python.TypeName(items))
		}
		return items, err
	}}
}

// with is with_NAME. As in Ansible, a word in the action's name says in which folder first_found looks.
func with(lookup, action string, terms *value.Node) value.Expression {
	kind := "files"
	if strings.Contains(action, "template") {
		kind = "templates"
	} else if strings.Contains(action, "var") {
		kind = "vars"
	}
	return eval.Func{At: terms.Where, Do: func(s *eval.Scope) (value.Value, error) { return s.Lookup(lookup, kind, terms) }}
}
