package signature

import (
	"slices"

	"github.com/runner/runner/internal/value"
)

// Args is the arguments of one call.
type Args struct {
	// Rest is what *name took, and Keywords what **name took.
	Rest     []value.Value
	Keywords value.Value
	names    []string
	values   []value.Value
	// given has a bit for each name that was passed.
	given uint64
}

// Names lists the parameters in order, without *name and **name.
func (a *Args) Names() []string { return a.names }

// Given reports whether an argument was passed, even as null.
func (a *Args) Given(name string) bool { return a.given&(1<<slices.Index(a.names, name)) != 0 }

// Has reports whether an argument was passed, and is not null.
func (a *Args) Has(name string) bool { return !a.Value(name).IsNull() }

// Value returns an argument as it is; null when it was left out.
func (a *Args) Value(name string) value.Value { return a.Or(name, value.Null()) }

// Or is Value with a default.
func (a *Args) Or(name string, fallback value.Value) value.Value {
	if i := slices.Index(a.names, name); a.given&(1<<i) != 0 {
		return a.values[i]
	}
	return fallback
}

type refusal struct{ error }

// Refuse ends the call that is under way with err, unless it is nil. It is only for the body of a function.
func Refuse(err error) {
	if err != nil {
		panic(refusal{err})
	}
}

// Catch is deferred by whoever runs a body. It stores what Refuse was given in err.
func Catch(err *error) {
	switch fault := recover().(type) {
	case nil:
	case refusal:
		*err = fault.error
	default:
		panic(fault)
	}
}
