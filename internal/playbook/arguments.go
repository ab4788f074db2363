package playbook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

func declaration(m *modules.Module, name string) (modules.Arg, bool) {
	for _, arg := range m.Args {
		if arg.Name == name || slices.Contains(arg.Aliases, name) {
			return arg, true
		}
	}
	return modules.Arg{Name: name, Type: cty.DynamicPseudoType}, false
}

func (f *file) argument(s *Step, attr *hclsyntax.Attribute) (known bool) {
	arg, declared := declaration(s.Module, attr.Name)
	node := f.Node(attr.Expr)
	switch {
	case !declared && !s.Module.OpenArgs:
		var names []string
		for _, arg := range s.Module.Args {
			names = append(names, arg.Name)
		}
		f.Errorf(attr.NameRange, fmt.Sprintf("Unknown argument %q for %s", attr.Name, s.Module.Name), "%s",
			source.SuggestOrList(attr.Name, names))
		return false
	case !declared:
		f.book.Runtime[attr.Name] = true
		f.book.Defined[attr.Name] = true
	case s.Args[arg.Name] != nil:
		f.Errorf(attr.NameRange, fmt.Sprintf("%s is given twice", arg.Name), "%s are other names for it.",
			strings.Join(arg.Aliases, " and "))
	case node.Form != value.Literal:
	case strings.HasSuffix(arg.Name, "mode") && node.Value.Type() == cty.Number:
		f.Errorf(attr.SrcRange, "A mode needs quotes", `Write %s = "%04s".`, attr.Name, value.Text(node.Value))
	default:
		if arg.Secret {
			f.Env.Secrets.AddValue(node.Value)
		}
		_, err := convert(arg, node.Value, node)
		f.Problems = append(f.Problems, source.At(attr.SrcRange, err)...)
	}
	s.Args[arg.Name] = node
	return true
}

func checkGiven(s *Step, maybe, surely func(string) bool) (problems source.Problems) {
	for _, arg := range s.Module.Args {
		if arg.Required && !maybe(arg.Name) {
			problems = append(problems,
				source.Errorf(s.ModuleRange, fmt.Sprintf("%s needs the argument %q", s.Module.Name, arg.Name), "%s", arg.Doc))
		}
	}
	if oneOf := s.Module.OneOf; len(oneOf) > 0 {
		if first := slices.IndexFunc(oneOf, surely); !slices.ContainsFunc(oneOf, maybe) || slices.ContainsFunc(oneOf[first+1:], surely) {
			problems = append(problems,
				source.Errorf(s.ModuleRange, fmt.Sprintf("%s needs exactly one of: %s", s.Module.Name, strings.Join(oneOf, ", ")), ""))
		}
	}
	return problems
}

// convert brings a value to an argument's type, and checks it.
func convert(arg modules.Arg, v cty.Value, node *value.Node) (cty.Value, error) {
	if v.IsNull() || !v.IsKnown() {
		return v, nil
	}
	if arg.Type.IsListType() && v.Type().IsPrimitiveType() {
		v = cty.TupleVal([]cty.Value{v})
	}
	v, err := expr.Conform(v, arg.Type, nil, arg.Name, node)
	switch {
	case err != nil || !v.IsWhollyKnown():
		return v, err
	case len(arg.Choices) > 0 && !slices.Contains(arg.Choices, value.Text(v)):
		return v, source.Errorf(node.Range(), fmt.Sprintf("Unknown %s %s", arg.Name, value.JSON(v)), "%s",
			source.SuggestOrList(value.Text(v), arg.Choices))
	case arg.Check != nil:
		if err := arg.Check(v); err != nil {
			return v, source.Errorf(node.Range(), "Invalid value for "+arg.Name, "%v.", err)
		}
	}
	return v, nil
}

// EvalArgs evaluates a task's arguments. One that is null counts as not given.
func (s *Step) EvalArgs(scope *expr.Scope, hide func(cty.Value)) (modules.Args, error) {
	args := make(modules.Args, len(s.Module.Args))
	var problems source.Problems
	for name, node := range s.Args {
		arg, declared := declaration(s.Module, name)
		v, err := scope.Node(node)
		if err == nil && arg.Secret {
			hide(v)
		}
		if err == nil {
			v, err = convert(arg, v, node)
		}
		problems = append(problems, source.At(node.Range(), err)...)
		if err == nil && (!v.IsNull() || !declared) {
			args[name] = v
		}
	}
	if problems == nil {
		problems = checkGiven(s, args.Has, func(name string) bool { return args.Has(name) && args[name].IsKnown() })
	}
	for _, arg := range s.Module.Args {
		if !args.Has(arg.Name) && !arg.Default.IsNull() {
			args[arg.Name] = arg.Default
		}
	}
	slices.SortFunc(problems, func(a, b *source.Problem) int { return a.Where.Start.Line - b.Where.Start.Line })
	return args, problems.Err()
}
