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
// evaluated may be given, but not surely. The messages have Ansible's words, which playbooks look for.
func (m *Module) CheckGiven(where source.Position, maybe, surely func(name string) bool) (problems source.Problems) {
	for _, arg := range m.Args {
		if arg.Required && !maybe(arg.Name) {
			problems = append(problems, source.Errorf(where, "missing required arguments: "+arg.Name, "%s", arg.Doc))
		}
	}
	if len(m.OneOf) == 0 {
		return problems
	}
	names := strings.Join(m.OneOf, ", ")
	first := slices.IndexFunc(m.OneOf, surely)
	switch {
	case !slices.ContainsFunc(m.OneOf, maybe):
		problems = append(problems, source.Errorf(where, "one of the following is required: "+names, ""))
	case slices.ContainsFunc(m.OneOf[first+1:], surely):
		problems = append(problems, source.Errorf(where, "parameters are mutually exclusive: "+names, ""))
	}
	return problems
}

// Convert brings a value to the argument's type, and checks it.
func (a Arg) Convert(v value.Value, where source.Position) (value.Value, error) {
	if a.coerces && !v.IsNull() {
		v = a.coerce(v)
	}
	if v.IsNull() || !v.IsKnown() {
		return v, nil
	}
	if a.Unsupported && asksForSomething(v) {
		problem := source.Errorf(where, "The argument "+a.Name+" is not supported", "%s", a.Doc)
		problem.Cause = errors.ErrUnsupported
		return v, problem
	}
	v, err := a.Type.Conform(a.asList(v), a.Name, where)
	if err != nil || !v.IsWhollyKnown() {
		return v, err
	}
	return v, a.checkValue(v, where)
}

// asksForSomething is false for false, and for what is empty.
func asksForSomething(v value.Value) bool {
	if v.Kind() == value.BoolKind {
		return v.IsTrue()
	}
	return v.Len() > 0 || v.IsScalar() && v.Text() != ""
}

// asList makes a list of one value, or of a string with commas, if the argument takes a list.
func (a Arg) asList(v value.Value) value.Value {
	switch {
	case a.Commas && v.IsString():
		return v.Like(value.Strings(strings.FieldsFunc(v.AsString(), func(r rune) bool { return r == ',' })))
	case a.Type.Kind == schema.ListKind && v.IsScalar():
		return value.List(v)
	}
	return v
}

func (a Arg) checkValue(v value.Value, where source.Position) error {
	if len(a.Choices) > 0 && !slices.Contains(a.Choices, v.Text()) {
		return source.Errorf(where, fmt.Sprintf("Unknown %s %s", a.Name, v.Shown()), "%s", source.SuggestOrList(v.Text(), a.Choices))
	}
	if a.Check == nil {
		return nil
	}
	err := a.Check(v)
	switch {
	case err == nil:
		return nil
	case v.HasSecret():
		return source.Errorf(where, "Invalid value for "+a.Name, "It holds a secret, so the cause is not shown. %s", a.Doc)
	}
	problem := source.Errorf(where, "Invalid value for "+a.Name, "%v.", err)
	problem.Cause = err
	return problem
}
