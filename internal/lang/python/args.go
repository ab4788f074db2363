package python

import (
	"fmt"

	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// Args is the arguments of one call, with Python's conversions. A getter that meets the wrong type ends the call with an error.
type Args struct{ signature.Args }

// Must ends the call that is under way with err, unless it is nil. It is only for the body of a Function.
func Must[T any](result T, err error) T {
	signature.Refuse(err)
	return result
}

// Need returns an argument that passes a check; kind says what would.
func (a *Args) Need(name string, check func(value.Value) bool, kind string) value.Value {
	v := a.Value(name)
	if !check(v) {
		signature.Refuse(fmt.Errorf("%s must be %s, not %s", name, kind, Describe(v)))
	}
	return v
}

// Text returns an argument that must be a string.
func (a *Args) Text(name string) string { return a.Need(name, IsText, "a string").AsString() }

// TextOr is Text with a default.
func (a *Args) TextOr(name, fallback string) string {
	if !a.Has(name) {
		return fallback
	}
	return a.Text(name)
}

// Str returns any argument as Python prints it.
func (a *Args) Str(name string) string { return Must(Str(a.Value(name))) }

// Int returns an argument that must be a whole number, with a default.
func (a *Args) Int(name string, fallback int) int {
	if !a.Has(name) {
		return fallback
	}
	n, fits := a.Need(name, IsInteger, "a whole number").AsInt()
	if !fits {
		signature.Refuse(fmt.Errorf("%s is too large", name))
	}
	return int(n)
}

// Float returns an argument that must be a number.
func (a *Args) Float(name string) float64 { return a.Need(name, IsNumber, "a number").AsFloat() }

// Flag returns an argument's truth; false when it was left out.
func (a *Args) Flag(name string) bool { return Must(Truth(a.Value(name))) }

// FlagOr is Flag with a default.
func (a *Args) FlagOr(name string, fallback bool) bool {
	return Must(Truth(a.Or(name, value.Bool(fallback))))
}

// Items returns what a loop over an argument would see.
func (a *Args) Items(name string) []value.Value { return Must(Iterate(a.Value(name))) }

// List returns the items of an argument that must be a list.
func (a *Args) List(name string) []value.Value {
	return a.Need(name, value.Value.IsList, "a list").Items()
}

// Map returns an argument that must be a map.
func (a *Args) Map(name string) value.Value { return Shallow(a.Need(name, IsMapping, "a map")) }
