// Package value owns data: the one type that a value has from the file that it is written in to the result of a task,
// the definitions that evaluate to it, and reading and printing YAML and JSON as Ansible does.
package value

import (
	"errors"
	"math"
	"math/big"
	"strings"

	"github.com/runner/runner/internal/source"
)

// ErrUnknown says that a result depends on a value that only a real run can give.
var ErrUnknown = errors.New("the value is not known before the run")

// Kind is the sort of a Value.
type Kind uint8

// The kinds of Value.
const (
	NullKind Kind = iota
	BoolKind
	IntKind // of any size
	FloatKind
	StringKind // exact bytes, which need not be UTF-8
	ListKind
	MapKind
	LazyKind    // a map whose entries are computed on use
	UnknownKind // a fact or a result, before the run
	OpaqueKind  // a thing of one language, such as a Jinja macro, which never leaves it
)

type marks uint8

const (
	// A list or map has the marks of everything in it.
	secretMark marks = 1 << iota
	unknownMark
	specialMark // a lazy map or an opaque thing
	tupleMark
	unusualMark // see IsUsual
)

// Value is an immutable piece of data. The zero Value is null.
type Value struct {
	kind  Kind
	marks marks
	bits  uint64
	// text is a string's bytes or, for a map's key of another kind, its spelling in the file.
	text string
	// ref is a *big.Int, *list, *table, Lazy or Opaque.
	ref any
	at  *source.Position
}

// Opaque is what a value of OpaqueKind holds.
type Opaque interface {
	// TypeName names the thing in an error.
	TypeName() string
}

// Null is the absence of a value.
func Null() Value { return Value{} }

// Omitted is Ansible's omit outside Jinja: a null that drops out of the list or map in which it was written.
func Omitted() Value { return Value{bits: 1} }

// IsOmitted reports whether v is Omitted.
func (v Value) IsOmitted() bool { return v.kind == NullKind && v.bits == 1 }

// Unknown stands for a value that only a real run can give.
func Unknown() Value { return Value{kind: UnknownKind, marks: unknownMark} }

// Bool makes true or false.
func Bool(b bool) Value {
	if b {
		return Value{kind: BoolKind, bits: 1}
	}
	return Value{kind: BoolKind}
}

// Int makes a whole number.
func Int[N ~int | ~int32 | ~int64 | ~uint32](n N) Value {
	return Value{kind: IntKind, bits: uint64(int64(n))}
}

// BigInt makes a whole number of any size. n must not be changed afterwards.
func BigInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	return Value{kind: IntKind, ref: n}
}

// Float makes a number that stays a float even when it is whole.
func Float(f float64) Value {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return Value{kind: FloatKind, marks: unusualMark, bits: math.Float64bits(f)}
	}
	return Value{kind: FloatKind, bits: math.Float64bits(f)}
}

// OmitPrefix starts the text that stands for omit before Ansible 2.19.
const OmitPrefix = "__omit_place_holder__"

// String makes a text of exactly these bytes.
func String(text string) Value {
	if strings.HasPrefix(text, OmitPrefix) {
		return Value{kind: StringKind, marks: unusualMark, text: text}
	}
	return Value{kind: StringKind, text: text}
}

// Wrap makes a value of OpaqueKind.
func Wrap(thing Opaque) Value { return Value{kind: OpaqueKind, marks: specialMark, ref: thing} }

// Spelled makes a string that stands for a thing which only Jinja has, such as a date. Meaning gives the thing back.
func Spelled(text string, thing Opaque) Value {
	return Value{kind: StringKind, marks: unusualMark, text: text, ref: thing}
}

// Meaning returns what Spelled or Wrap was given, or nil.
func (v Value) Meaning() Opaque {
	thing, _ := v.ref.(Opaque)
	return thing
}

// IsPlain reports whether v has no lazy map, opaque thing or tuple in it. It takes no time to ask.
func (v Value) IsPlain() bool { return v.marks&(specialMark|tupleMark) == 0 }

// IsData is IsPlain, but allows tuples.
func (v Value) IsData() bool { return v.marks&specialMark == 0 }

// IsUsual reports whether v has no string with a Meaning in it, none with the OmitPrefix, and no infinity or NaN. It takes no time to ask.
func (v Value) IsUsual() bool { return v.marks&unusualMark == 0 }

// Kind returns the sort of value that v is.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is null.
func (v Value) IsNull() bool { return v.kind == NullKind }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.kind == StringKind }

// IsNumber reports whether v is an integer or a float.
func (v Value) IsNumber() bool { return v.kind == IntKind || v.kind == FloatKind }

// IsScalar reports whether v is a boolean, a number or a string.
func (v Value) IsScalar() bool { return v.kind >= BoolKind && v.kind <= StringKind }

// IsList reports whether v is a list, a tuple or a set.
func (v Value) IsList() bool { return v.kind == ListKind }

// IsMap reports whether v is a map that is not lazy.
func (v Value) IsMap() bool { return v.kind == MapKind }

// IsKnown reports whether v itself is known. A part of it may not be.
func (v Value) IsKnown() bool { return v.kind != UnknownKind }

// IsWhollyKnown reports whether v and all that is in it are known.
func (v Value) IsWhollyKnown() bool { return v.marks&unknownMark == 0 }

// IsTrue reports whether v is the boolean true.
func (v Value) IsTrue() bool { return v.kind == BoolKind && v.bits == 1 }

// AsString returns a string's bytes, and "" for any other kind.
func (v Value) AsString() string {
	if v.kind != StringKind {
		return ""
	}
	return v.text
}

// AsInt returns an integer that fits 64 bits. A boolean counts as 0 or 1, as in Python.
func (v Value) AsInt() (n int64, ok bool) {
	if v.kind != IntKind && v.kind != BoolKind || v.ref != nil {
		return 0, false
	}
	return int64(v.bits), true
}

// AsBigInt returns an integer of any size, which must not be changed. It is nil for another kind.
func (v Value) AsBigInt() *big.Int {
	if n, ok := v.AsInt(); ok {
		return big.NewInt(n)
	}
	n, _ := v.ref.(*big.Int)
	return n
}

// AsFloat returns the float that is nearest to a number or a boolean.
func (v Value) AsFloat() float64 {
	if v.kind == FloatKind {
		return math.Float64frombits(v.bits)
	}
	if n, ok := v.ref.(*big.Int); ok {
		f, _ := n.Float64()
		return f
	}
	return float64(int64(v.bits))
}

// AsOpaque returns what Wrap was given, or nil.
func (v Value) AsOpaque() Opaque {
	if v.kind != OpaqueKind {
		return nil
	}
	return v.ref.(Opaque)
}

// Position returns where v was written. It is false for a value that was computed.
func (v Value) Position() (source.Position, bool) {
	if v.at == nil {
		return source.Position{}, false
	}
	return *v.at, true
}

// HasSecret reports whether v, or anything in it, is or was made from a secret.
func (v Value) HasSecret() bool { return v.marks&secretMark != 0 }

// MarkSecret returns v with every string and number in it marked. True, false, null and keys are never secrets.
func (v Value) MarkSecret() Value {
	return v.MapLeaves(func(leaf Value) Value {
		if leaf.IsString() || leaf.IsNumber() {
			leaf.marks |= secretMark
		}
		return leaf
	})
}

// Describe names v's kind as users think of it, such as "a list".
func (v Value) Describe() string {
	if thing := v.AsOpaque(); thing != nil {
		return thing.TypeName()
	}
	return [...]string{"null", "a bool", "a number", "a number", "a string", "a list", "a map", "a map", "an unknown value"}[v.kind]
}
