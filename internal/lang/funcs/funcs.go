// Package funcs is the one table of functions that HCL, pongo2 and Jinja share.
// They are pure; those that need a scope are added by package eval. Those with Ansible's names are Jinja's own filters.
package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Table returns every pure function by name.
func Table() map[string]value.Func {
	table := map[string]value.Func{}
	for _, part := range []map[string]value.Func{terraform(), lists(), collections(), texts(), encodings(), networks(), ansible()} {
		maps.Copy(table, part)
	}
	return table
}

// Call calls a function of a scope, and names it in an error that has no place of its own.
func Call(scope value.Scope, name string, args []value.Value) (value.Value, error) {
	fn, ok := scope.Function(name)
	if !ok {
		return value.Null(), fmt.Errorf("unknown function or filter %q", name)
	}
	v, err := fn(args, nil)
	if err != nil && !errors.As(err, new(*source.Problem)) {
		err = fmt.Errorf("%s(): %w", name, err)
	}
	return v, err
}

// Args is the arguments of one call, with HCL's conversions. A getter that meets the wrong type ends the call with an error.
type Args struct{ *signature.Args }

// Define makes a function whose parameters are written as for signature.Parse. A call with an unknown argument has an unknown result.
func Define(parameters string, body func(Args) (value.Value, error)) value.Func {
	return define(signature.Parse(parameters), value.Value.IsWhollyKnown, body)
}

// DefineShallow is Define for a function that does not look into its arguments' items, so that those may be unknown.
func DefineShallow(parameters string, body func(Args) (value.Value, error)) value.Func {
	return define(signature.Parse(parameters), value.Value.IsKnown, body)
}

func define(parameters *signature.Signature, isUsable func(value.Value) bool, body func(Args) (value.Value, error)) value.Func {
	return func(args []value.Value, named map[string]value.Value) (result value.Value, err error) {
		bound, err := parameters.Bind(args, asMap(named))
		if err != nil {
			return value.Null(), err
		}
		if slices.ContainsFunc(args, func(v value.Value) bool { return !isUsable(v) }) {
			return value.Unknown(), nil
		}
		defer signature.Catch(&err)
		return body(Args{&bound})
	}
}

// asMap is null for no named arguments, which saves most calls an allocation.
func asMap(named map[string]value.Value) value.Value {
	if len(named) == 0 {
		return value.Null()
	}
	return value.Object(named)
}

func (a Args) need(ok bool, name, kind string) {
	if !ok {
		signature.Refuse(fmt.Errorf("%s must be %s, not %s", name, kind, a.Value(name).Describe()))
	}
}

// Text returns a scalar argument as text.
func (a Args) Text(name string) string {
	v := a.Value(name)
	a.need(v.IsScalar(), name, "a string")
	return v.Text()
}

// String is Text as a value, which keeps the secret mark.
func (a Args) String(name string) value.Value { return a.Value(name).Like(value.String(a.Text(name))) }

// TextOr is Text with a default.
func (a Args) TextOr(name, fallback string) string {
	if !a.Has(name) {
		return fallback
	}
	return a.Text(name)
}

// IntOr returns a whole number, with a default.
func (a Args) IntOr(name string, fallback int) int {
	if !a.Has(name) {
		return fallback
	}
	return a.Int(name)
}

// Int returns a whole number.
func (a Args) Int(name string) int {
	n, err := a.Value(name).ToInt()
	a.need(err == nil, name, "a whole number")
	return n
}

// Number returns a number.
func (a Args) Number(name string) value.Value {
	n, err := a.Value(name).ToNumber()
	a.need(err == nil, name, "a number")
	return n
}

// Flag returns a boolean that defaults to false.
func (a Args) Flag(name string) bool {
	yes, _ := a.Value(name).ToBool()
	return yes
}

// List returns a list's items, which may be changed.
func (a Args) List(name string) []value.Value { return slices.Clone(a.items(name)) }

func (a Args) items(name string) []value.Value {
	a.need(a.Value(name).IsList(), name, "a list")
	return a.Value(name).Items()
}

func (a Args) restLists() (lists [][]value.Value) {
	for _, list := range a.Rest {
		if !list.IsList() {
			signature.Refuse(fmt.Errorf("only lists can be given, not %s", list.Describe()))
		}
		lists = append(lists, list.Items())
	}
	return lists
}

// Map returns a map.
func (a Args) Map(name string) value.Value {
	a.need(a.Value(name).IsMap(), name, "a map")
	return a.Value(name)
}

func onText(change func(string) string) value.Func {
	return Define("text", func(a Args) (value.Value, error) { return value.String(change(a.Text("text"))), nil })
}
