package value

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// A small map is searched faster than it is hashed.
const maxUnindexed = 8

// table holds a map's entries in the order in which they were first set.
type table struct {
	keys, values []Value
	index        map[string]int
	size         int
	was          Address
}

// Identity is equal for two values that Python takes for one key: 1, 1.0 and true are the same, and "1" is another.
func (v Value) Identity() string {
	switch v.kind {
	case StringKind:
		if !strings.HasPrefix(v.text, "\x00") {
			return v.text
		}
		return "\x00s" + v.text
	case BoolKind, IntKind:
		return "\x00n" + v.AsBigInt().String()
	case FloatKind:
		if f := v.AsFloat(); f == math.Trunc(f) && !math.IsInf(f, 0) {
			whole, _ := big.NewFloat(f).Int(nil)
			return "\x00n" + whole.String()
		}
	case ListKind:
		var joined strings.Builder
		joined.WriteString("\x00l")
		for _, item := range v.Items() {
			joined.WriteString(strconv.Quote(item.Identity()))
		}
		return joined.String()
	}
	return "\x00j" + v.JSON()
}

func (t *table) find(key Value) int {
	if t.index != nil {
		if i, ok := t.index[key.Identity()]; ok {
			return i
		}
		return -1
	}
	for i := range t.keys {
		candidate := &t.keys[i]
		if candidate.kind == StringKind && key.kind == StringKind {
			if candidate.text == key.text {
				return i
			}
		} else if candidate.kind != StringKind && key.kind != StringKind && candidate.Identity() == key.Identity() {
			return i
		}
	}
	return -1
}

func (t *table) reindex() {
	t.index = nil
	if len(t.keys) > maxUnindexed {
		t.index = make(map[string]int, cap(t.keys))
		for i, key := range t.keys {
			t.index[key.Identity()] = i
		}
	}
}

func (t *table) value() Value {
	v := Value{kind: MapKind, ref: t}
	t.size = valueSize
	for i, item := range t.values {
		v.marks |= item.marks | t.keys[i].marks
		t.size = addSize(t.size, item)
	}
	return v
}

// MapBuilder collects the entries of a map. The zero value is empty and ready.
type MapBuilder struct{ t table }

// Put sets an entry. A key that is already there keeps its place.
func (b *MapBuilder) Put(key, item Value) {
	t := &b.t
	if i := t.find(key); i >= 0 {
		t.values[i] = item
		return
	}
	t.keys = append(t.keys, key)
	t.values = append(t.values, item)
	if t.index != nil {
		t.index[key.Identity()] = len(t.keys) - 1
	} else {
		t.reindex()
	}
}

// Set is Put for a key that is a string.
func (b *MapBuilder) Set(key string, item Value) { b.Put(String(key), item) }

// Get returns an entry that was set.
func (b *MapBuilder) Get(key Value) (Value, bool) {
	if i := b.t.find(key); i >= 0 {
		return b.t.values[i], true
	}
	return Value{}, false
}

// Delete removes an entry, if it is there.
func (b *MapBuilder) Delete(key Value) {
	if i := b.t.find(key); i >= 0 {
		b.t.keys = slices.Delete(b.t.keys, i, i+1)
		b.t.values = slices.Delete(b.t.values, i, i+1)
		b.t.reindex()
	}
}

// Len returns how many entries there are.
func (b *MapBuilder) Len() int { return len(b.t.keys) }

// Value returns the map, and leaves the builder empty.
func (b *MapBuilder) Value() Value {
	t := b.t
	t.keys, t.values = slices.Clip(t.keys), slices.Clip(t.values)
	b.t = table{}
	return t.value()
}

// Edit returns a builder that starts with a map's entries.
func (v Value) Edit() *MapBuilder {
	b := &MapBuilder{}
	if t, ok := v.ref.(*table); ok {
		b.t = table{keys: slices.Clone(t.keys), values: slices.Clone(t.values), index: maps.Clone(t.index)}
	}
	return b
}

// Object makes a map from fields, in the order of their names.
func Object(fields map[string]Value) Value {
	t := &table{keys: make([]Value, len(fields)), values: make([]Value, len(fields))}
	for i, name := range slices.Sorted(maps.Keys(fields)) {
		t.keys[i], t.values[i] = String(name), fields[name]
	}
	t.reindex()
	return t.value()
}

// Keys returns a map's keys in their own order, or nil for another kind. They are shared, as Items are.
func (v Value) Keys() []Value {
	if t, ok := v.ref.(*table); ok {
		return t.keys
	}
	return nil
}

// Values returns a map's values, in the order of Keys.
func (v Value) Values() []Value {
	if t, ok := v.ref.(*table); ok {
		return t.values
	}
	return nil
}

// Entries yields a map's entries in their own order, as Jinja sees them.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(Value, Value) bool) {
		values := v.Values()
		for i, key := range v.Keys() {
			if !yield(key, values[i]) {
				return
			}
		}
	}
}

// Get returns the entry with exactly this key, as Jinja finds it.
func (v Value) Get(key Value) (Value, bool) {
	if t, ok := v.ref.(*table); ok {
		if i := t.find(key); i >= 0 {
			return t.values[i], true
		}
	}
	return Value{}, false
}

// KeyName is a key as HCL and pongo2 see it, for which every key is a string: `on:` is "on" to them, and true to Jinja.
func (v Value) KeyName() string {
	if v.text != "" {
		return v.text
	}
	return v.Text()
}

// Lookup returns the entry whose key has this name.
func (v Value) Lookup(name string) (Value, bool) {
	if found, ok := v.Get(String(name)); ok {
		return found, true
	}
	keys := v.Keys()
	for i := range keys {
		if keys[i].kind != StringKind && keys[i].KeyName() == name {
			return v.Values()[i], true
		}
	}
	return Value{}, false
}

// Field is Lookup, with null for an entry that is not there.
func (v Value) Field(name string) Value {
	found, _ := v.Lookup(name)
	return found
}

// Sorted yields a map's entries in the order of their names, as HCL and pongo2 see them.
func (v Value) Sorted() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		keys, values := v.Keys(), v.Values()
		names, order := make([]string, len(keys)), make([]int, len(keys))
		for i, key := range keys {
			names[i], order[i] = key.KeyName(), i
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(names[a], names[b]) })
		for _, i := range order {
			if !yield(names[i], values[i]) {
				return
			}
		}
	}
}

// Fields returns a map's entries by name. The result may be changed, and is never nil.
func (v Value) Fields() map[string]Value {
	fields := make(map[string]Value, len(v.Keys()))
	for key, item := range v.Entries() {
		fields[key.KeyName()] = item
	}
	return fields
}
