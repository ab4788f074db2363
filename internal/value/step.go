package value

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
)

// Undefined is the error of a name, key or index that is not there: what defined() and default catch.
type Undefined struct {
	// Variable is set when a whole variable is missing.
	Variable string
	Message  string
	// Hint is computed only when shown, since most of these errors are caught.
	Hint func() string
}

func (u *Undefined) Error() string { return u.Message }

// Advice suggests what was meant.
func (u *Undefined) Advice() string {
	if u.Hint == nil {
		return ""
	}
	return u.Hint()
}

// IsUndefined reports whether err comes from something that is not defined.
func IsUndefined(err error) bool {
	var undefined *Undefined
	return errors.As(err, &undefined)
}

// Lazy is a map whose entries are computed one at a time, as hostvars is.
type Lazy interface {
	Keys() []string
	Get(key string) (cty.Value, error)
}

var lazyType = cty.Capsule("map", reflect.TypeFor[Lazy]())

// LazyVal wraps a Lazy. Step looks inside it, and Force turns it into a plain value.
func LazyVal(lazy Lazy) cty.Value { return cty.CapsuleVal(lazyType, &lazy) }

// AsLazy unwraps what LazyVal made.
func AsLazy(v cty.Value) (Lazy, bool) {
	if !v.Type().IsCapsuleType() || !v.Type().Equals(lazyType) || !v.IsKnown() || v.IsNull() {
		return nil, false
	}
	return *v.EncapsulatedValue().(*Lazy), true
}

// Force computes every entry of a lazy map. An entry that fails is left out, as nothing asked for it by name.
func Force(v cty.Value) cty.Value {
	lazy, ok := AsLazy(v)
	if !ok {
		return v
	}
	fields := map[string]cty.Value{}
	for _, key := range lazy.Keys() {
		if inner, err := lazy.Get(key); err == nil {
			fields[key] = Force(inner)
		}
	}
	return cty.ObjectVal(fields)
}

// Step returns v[key]. name is how v was written, for the error.
func Step(v, key cty.Value, name string) (cty.Value, error) {
	if !v.IsKnown() || !key.IsKnown() {
		return cty.DynamicVal, nil
	}
	if lazy, ok := AsLazy(v); ok {
		return lazy.Get(Text(key))
	}
	switch {
	case IsMap(v):
		text := Text(key)
		if v.Type().IsObjectType() && v.Type().HasAttribute(text) {
			return v.GetAttr(text), nil
		}
		if v.Type().IsMapType() && v.HasIndex(cty.StringVal(text)).True() {
			return v.Index(cty.StringVal(text)), nil
		}
		return cty.NilVal, &Undefined{
			Message: fmt.Sprintf("unknown key %q in %s", text, name),
			Hint:    func() string { return source.SuggestOrList(text, slices.Collect(maps.Keys(Fields(v)))) },
		}
	case IsList(v) && !v.Type().IsSetType():
		if i, err := Whole(key); err == nil {
			if i < 0 {
				i += v.LengthInt()
			}
			if i >= 0 && i < v.LengthInt() {
				return v.Index(Int(i)), nil
			}
			return cty.NilVal, &Undefined{Message: fmt.Sprintf("there is no item %s in %s, which has %d", Text(key), name, v.LengthInt())}
		}
	}
	return cty.NilVal, &Undefined{Message: fmt.Sprintf("there is no %s in %s, which is %s", JSON(key), name, Kind(v))}
}
