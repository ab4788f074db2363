package module

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// Arg finds an argument by any of its names. One that is not declared takes anything.
func (m *Module) Arg(name string) (arg Arg, declared bool) {
	for i := range m.Args {
		if m.Args[i].Name == name || slices.Contains(m.Args[i].Aliases, name) {
			return m.Args[i], true
		}
	}
	return Arg{Name: name}, false
}

// CheckGiven finds the arguments that are missing, and those that exclude each other. An argument that is not yet
// evaluated may be given, but not surely.
func (m *Module) CheckGiven(where source.Position, maybe, surely func(name string) bool) (problems source.Problems) {
	for _, arg := range m.Args {
		if arg.Required && !maybe(arg.Name) && m.forAnsible {
			problems = append(problems, source.Errorf(where, "missing required arguments: "+arg.Name, "%s", arg.Doc))
		} else if arg.Required && !maybe(arg.Name) {
			problems = append(problems, source.Errorf(where, fmt.Sprintf("%s needs the argument %q", m.Name, arg.Name), "%s", arg.Doc))
		}
	}
	first := slices.IndexFunc(m.OneOf, surely)
	none, several := !slices.ContainsFunc(m.OneOf, maybe), slices.ContainsFunc(m.OneOf[first+1:], surely)
	summary := m.Name + " needs exactly one of: "
	switch {
	case len(m.OneOf) == 0 || !none && !several:
		return problems
	case m.forAnsible && none:
		summary = "one of the following is required: "
	case m.forAnsible:
		summary = "parameters are mutually exclusive: "
	}
	return append(problems, source.Errorf(where, summary+strings.Join(m.OneOf, ", "), ""))
}

// Convert brings a value to the argument's type, and checks it.
func (a Arg) Convert(v value.Value, where source.Position) (value.Value, error) {
	if v.IsNull() || !v.IsKnown() {
		return v, nil
	}
	if a.coerces {
		if v = a.coerce(v); v.IsNull() {
			return v, nil
		}
	}
	switch {
	case a.Unsupported && (v.IsTrue() || v.Len() > 0 || v.IsScalar() && v.Kind() != value.BoolKind && v.Text() != ""):
		problem := source.Errorf(where, "The argument "+a.Name+" is not supported", "%s", a.Doc)
		problem.Cause = errors.ErrUnsupported
		return v, problem
	case a.Commas && v.IsString():
		v = v.Like(value.Strings(strings.FieldsFunc(v.AsString(), func(r rune) bool { return r == ',' })))
	case a.Type.Kind == schema.ListKind && v.IsScalar():
		v = value.List(v)
	}
	v, err := a.Type.Conform(v, a.Name, where)
	switch {
	case err != nil || !v.IsWhollyKnown():
		return v, err
	case len(a.Choices) > 0 && !slices.Contains(a.Choices, v.Text()):
		return v, source.Errorf(where, fmt.Sprintf("Unknown %s %s", a.Name, v.Shown()), "%s", source.SuggestOrList(v.Text(), a.Choices))
	case a.Check == nil:
		return v, nil
	}
	if err := a.Check(v); err != nil && v.HasSecret() {
		return v, source.Errorf(where, "Invalid value for "+a.Name, "It holds a secret, so the cause is not shown. %s", a.Doc)
	} else if err != nil {
		problem := source.Errorf(where, "Invalid value for "+a.Name, "%v.", err)
		problem.Cause = err
		return v, problem
	}
	return v, nil
}
