package value

import "iter"

// Flavor tells apart the lists that some language prints or walks in its own way. All else treats them alike.
type Flavor uint8

// The flavors of a list.
const (
	PlainList Flavor = iota
	Tuple            // Python's
	Set              // HCL's: sorted, with no repeats, and each item is its own key
	Group            // the tuple that Jinja's groupby makes, whose items have names
)

type list struct {
	items  []Value
	flavor Flavor
	size   int
	was    Address
	// texts is set for a long list.
	texts *textIndex
	// room is set for one that Concat has made.
	room *room
}

// List makes a list. It takes over items, which must not be changed afterwards.
func List(items ...Value) Value { return PlainList.Of(items...) }

// Of is List with a flavor.
func (f Flavor) Of(items ...Value) Value {
	l := &list{items: items[:len(items):len(items)], flavor: f, size: valueSize}
	if len(items) >= minIndexedList && items[0].IsString() {
		l.texts = &textIndex{}
	}
	v := Value{kind: ListKind, ref: l}
	if f == Tuple || f == Group {
		v.marks = tupleMark
	}
	for _, item := range items {
		v.marks |= item.marks
		l.size = addSize(l.size, item)
	}
	return v
}

// Strings makes a list of texts.
func Strings(texts []string) Value {
	items := make([]Value, len(texts))
	for i, text := range texts {
		items[i] = String(text)
	}
	return List(items...)
}

// Flavor returns a list's flavor.
func (v Value) Flavor() Flavor {
	if l, ok := v.ref.(*list); ok {
		return l.flavor
	}
	return PlainList
}

// Items returns a list's items, or nil for another kind. They are shared: clone them before changing one. Appending is safe.
func (v Value) Items() []Value {
	if l, ok := v.ref.(*list); ok {
		return l.items
	}
	return nil
}

// Texts returns a list's items as text.
func (v Value) Texts() (texts []string) {
	for _, item := range v.Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

// Len returns how many items a list has, or entries a map. It is 0 for another kind.
func (v Value) Len() int { return len(v.Items()) + len(v.Keys()) }

// Leaves yields everything in v that is no list or map, without the keys.
func (v Value) Leaves() iter.Seq[Value] {
	return func(yield func(Value) bool) { v.leaves(yield) }
}

func (v Value) leaves(yield func(Value) bool) bool {
	inner := v.Items()
	if v.IsMap() {
		inner = v.Values()
	} else if !v.IsList() {
		return yield(v)
	}
	for _, item := range inner {
		if !item.leaves(yield) {
			return false
		}
	}
	return true
}

// MapLeaves returns v with each of its leaves replaced.
func (v Value) MapLeaves(replace func(Value) Value) Value {
	if !v.IsList() && !v.IsMap() {
		return replace(v)
	}
	return v.MapItems(func(_, item Value) Value { return item.MapLeaves(replace) })
}

// MapItems returns a list or map with each of its own items replaced. A list's keys are its indexes.
func (v Value) MapItems(replace func(key, item Value) Value) Value {
	items := make([]Value, v.Len())
	var result Value
	switch inner := v.ref.(type) {
	case *list:
		for i, item := range inner.items {
			items[i] = replace(Int(i), item)
		}
		result = inner.flavor.Of(items...)
	case *table:
		for i, item := range inner.values {
			items[i] = replace(inner.keys[i], item)
		}
		result = (&table{keys: inner.keys, values: items, index: inner.index}).value()
	default:
		return v
	}
	result.at = v.at
	return result
}

// WithoutTuples returns v with a list for each tuple.
func (v Value) WithoutTuples() Value {
	if v.marks&tupleMark == 0 {
		return v
	}
	v = v.MapItems(func(_, item Value) Value { return item.WithoutTuples() })
	if v.IsList() {
		return List(v.Items()...)
	}
	return v
}

// UnknownAsNull returns v with null for each part that is not known.
func (v Value) UnknownAsNull() Value {
	if v.IsWhollyKnown() {
		return v
	}
	if !v.IsKnown() {
		return Null()
	}
	return v.MapItems(func(_, item Value) Value { return item.UnknownAsNull() })
}
