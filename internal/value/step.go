package value

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/runner/runner/internal/source"
)

// Undefined is the error of a name, key or index that is not there: what defined() and default catch.
type Undefined struct {
	// Variable is set when a whole variable is missing.
	Variable string
	Message  string
	// PastEnd is set when a list or a text is too short for an index.
	PastEnd bool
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
func IsUndefined(err error) bool { return errors.As(err, new(*Undefined)) }

// IsUnset reports whether err says that this very variable has no definition, rather than something that it uses.
func IsUnset(err error, variable string) bool {
	var undefined *Undefined
	return errors.As(err, &undefined) && undefined.Variable == variable
}

// Lazy is a map whose entries are computed one at a time, as hostvars is.
type Lazy interface {
	Keys() []string
	Get(key string) (Value, error)
}

// LazyMap wraps a Lazy. Step looks inside it, and Force turns it into a plain map.
func LazyMap(lazy Lazy) Value { return Value{kind: LazyKind, marks: specialMark, ref: lazy} }

// AsLazy unwraps what LazyMap made.
func (v Value) AsLazy() (Lazy, bool) {
	if v.kind != LazyKind {
		return nil, false
	}
	return v.ref.(Lazy), true
}

// Force computes every entry of a lazy map. An entry that fails is left out, as nothing asked for it by name.
func (v Value) Force() Value {
	lazy, ok := v.AsLazy()
	if !ok {
		return v
	}
	var entries MapBuilder
	for _, key := range lazy.Keys() {
		if inner, err := lazy.Get(key); err == nil {
			entries.Set(key, inner.Force())
		}
	}
	return entries.Value()
}

// Step returns v[key], as HCL and pongo2 mean it. name is how v was written, for the error.
func (v Value) Step(key Value, name string) (Value, error) {
	if !v.IsKnown() || !key.IsKnown() {
		return Unknown(), nil
	}
	if lazy, ok := v.AsLazy(); ok {
		return lazy.Get(key.Text())
	}
	switch {
	case v.IsMap():
		if found, ok := v.Lookup(key.KeyName()); ok {
			return found, nil
		}
		return Value{}, &Undefined{
			Message: fmt.Sprintf("unknown key %s in %s", key.Like(String(key.Text())).Shown(), name),
			Hint:    func() string { return source.SuggestOrList(key.Text(), slices.Collect(maps.Keys(v.Fields()))) },
		}
	case v.IsList() && v.Flavor() != Set:
		if i, err := key.ToInt(); err == nil {
			if i < 0 {
				i += v.Len()
			}
			if i >= 0 && i < v.Len() {
				return v.Items()[i], nil
			}
			return Value{}, &Undefined{Message: fmt.Sprintf("there is no item %s in %s, which has %d", key.Text(), name, v.Len()), PastEnd: true}
		}
	}
	return Value{}, &Undefined{Message: fmt.Sprintf("there is no %s in %s, which is %s", key.Shown(), name, v.Describe())}
}
