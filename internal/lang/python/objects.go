// Package python owns what Python means by an operation on a value: truth, comparison, arithmetic, indexing, printing,
// the methods of strings, lists and dicts, and how arguments meet parameters. Jinja and its filters are built on it.
package python

import (
	"errors"

	"github.com/runner/runner/internal/value"
)

// Failure is an error that travels as a value, and counts only when something uses it. An undefined variable is one.
type Failure struct{ Err error }

// Fail makes the value that stands for err. An error that wraps value.ErrUnknown becomes the unknown value.
func Fail(err error) value.Value {
	if failure, ok := err.(*Failure); ok { //nolint:errorlint // A wrapper adds to the message.
		return value.Wrap(failure)
	}
	if errors.Is(err, value.ErrUnknown) {
		return value.Unknown()
	}
	return value.Wrap(&Failure{err})
}

// TypeName implements value.Opaque.
func (f *Failure) TypeName() string { return "an undefined value" }
func (f *Failure) Error() string    { return f.Err.Error() }
func (f *Failure) Unwrap() error    { return f.Err }

// FailureOf returns the failure that v is, or nil.
func FailureOf(v value.Value) *Failure {
	failure, _ := v.AsOpaque().(*Failure)
	return failure
}

// IsUndefined reports whether v stands for a missing name, key or item.
func IsUndefined(v value.Value) bool {
	failure := FailureOf(v)
	return failure != nil && value.IsUndefined(failure)
}

// Check returns the error of the first value that cannot be used: a *Failure, or else value.ErrUnknown.
func Check(values ...value.Value) (err error) {
	for _, v := range values {
		if failure := FailureOf(v); failure != nil {
			return failure
		}
		if !v.IsKnown() {
			err = value.ErrUnknown
		}
	}
	return err
}

type omit struct{}

func (omit) TypeName() string { return "omit" }
func (omit) String() string   { return "<<Omit>>" }

// Omit is Ansible's omit: a value that drops out of the list or map that it is in.
func Omit() value.Value { return value.Wrap(omit{}) }

// IsOmit reports whether v is Omit.
func IsOmit(v value.Value) bool { return v.AsOpaque() == omit{} }

// Object is a thing with attributes, such as a loop or a date.
type Object interface {
	value.Opaque
	Attribute(name string) (value.Value, bool)
}

// Force computes the lazy maps in v. The error is that of the first failure in it.
func Force(v value.Value) (forced value.Value, err error) {
	if v.IsPlain() {
		return v, nil
	}
	if v.Kind() == value.LazyKind {
		return Force(v.Force())
	}
	if !v.IsList() && !v.IsMap() {
		return v, Check(v)
	}
	forced = v.MapItems(func(_, item value.Value) value.Value {
		if err == nil {
			item, err = Force(item)
		}
		return item
	})
	return forced, err
}

// Data is Force for a value that must also be wholly known.
func Data(v value.Value) (value.Value, error) {
	v, err := Force(v)
	if err == nil && !v.IsWhollyKnown() {
		err = value.ErrUnknown
	}
	return v, err
}

// IsText reports whether v is a string to Python, for which a date is none.
func IsText(v value.Value) bool {
	meaning := v.Meaning()
	_, special := meaning.(textKind)
	return v.IsString() && (meaning == nil || special)
}

// textKind is a sort of string that few things tell from the others.
type textKind string

func (k textKind) TypeName() string { return string(k) }

const (
	markup textKind = "Markup"
	kept   textKind = "NativeJinjaText"
	absent textKind = "Undefined"
)

// Markup makes a text that is safe in HTML, which escape leaves alone.
func Markup(text string) value.Value { return value.Spelled(text, markup) }

// IsMarkup reports whether Markup made v.
func IsMarkup(v value.Value) bool { return v.Meaning() == markup }

// AsKeptText marks a text that Ansible before 2.19 does not read as a list or a map, such as that of to_json.
func AsKeptText(v value.Value) value.Value {
	if !v.IsString() {
		return v
	}
	return v.Like(value.Spelled(v.AsString(), kept))
}

// IsKeptText reports whether AsKeptText made v.
func IsKeptText(v value.Value) bool { return v.Meaning() == kept }

// Absent is the value of "a if b" when b is false. It prints as nothing, and is not defined.
func Absent() value.Value { return value.Spelled("", absent) }

// IsAbsent reports whether v is Absent.
func IsAbsent(v value.Value) bool { return v.Meaning() == absent }

// IsTuple reports whether v is a tuple.
func IsTuple(v value.Value) bool { return v.Flavor() == value.Tuple || v.Flavor() == value.Group }

// IsMapping reports whether v is a map, lazy or not.
func IsMapping(v value.Value) bool { return v.IsMap() || v.Kind() == value.LazyKind }

// IsInteger reports whether v is an integer, as a boolean is too.
func IsInteger(v value.Value) bool { return v.Kind() == value.IntKind || v.Kind() == value.BoolKind }

// IsNumber reports whether v is a number, as a boolean is too.
func IsNumber(v value.Value) bool { return v.IsNumber() || v.Kind() == value.BoolKind }

// TypeName is the name of v's type in Python.
func TypeName(v value.Value) string {
	switch {
	case v.Meaning() != nil:
		return v.Meaning().TypeName()
	case IsTuple(v):
		return "tuple"
	}
	return [...]string{"NoneType", "bool", "int", "float", "str", "list", "dict", "dict", "unknown"}[v.Kind()]
}

// Describe names v's kind in an error, such as "a list".
func Describe(v value.Value) string {
	if v.IsString() && !IsText(v) {
		return "a " + v.Meaning().TypeName()
	}
	return v.Describe()
}

// Fits is the check to make before building count things of some bytes each.
func Fits(count, bytes int) error {
	if count > 0 && bytes > value.MaxSize/count {
		return ErrTooLarge
	}
	return nil
}

// ErrTooLarge is the error of a result that would be over value.MaxSize.
var ErrTooLarge = errors.New("the result is too large: it is over the limit of 32 MiB, or 500000 items")

// ItemSize is what one more item of a list counts towards value.MaxSize.
const ItemSize = value.MaxSize / value.MaxValues
