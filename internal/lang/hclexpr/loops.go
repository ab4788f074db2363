package hclexpr

import (
	"fmt"
	"iter"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// loop is a for expression. It makes a map if it has a key.
type loop struct {
	keyName, itemName     string
	over, key, item, keep node
	group                 bool
	where                 source.Position
}

func elements(over value.Value) iter.Seq2[value.Value, value.Value] {
	return func(yield func(key, item value.Value) bool) {
		for name, item := range over.Sorted() {
			if !yield(value.String(name), item) {
				return
			}
		}
		for i, item := range over.Items() {
			key := value.Int(i)
			if over.Flavor() == value.Set {
				key = item
			}
			if !yield(key, item) {
				return
			}
		}
	}
}

func (l *loop) eval(f frame) (value.Value, error) {
	over, err := l.over.eval(f)
	if err != nil || !over.IsKnown() {
		return over, err
	}
	if !over.IsList() && !over.IsMap() {
		return failAt(l.where, fmt.Errorf("a for expression needs a list or a map, not %s", over.Describe()))
	}
	var keys, items []value.Value
	known, size := true, 0
	for key, item := range elements(over) {
		key, item, kept, err := l.once(f.bind(l.keyName, key).bind(l.itemName, item))
		if err != nil {
			return failAt(l.where, err)
		}
		known = known && kept.IsKnown() && key.IsKnown()
		if kept.IsTrue() {
			keys = append(keys, key)
			items = append(items, item)
			size += item.Size()
		}
		if size > value.MaxSize {
			return failAt(l.where, value.ErrTooLarge)
		}
	}
	if !known {
		return value.Unknown(), nil
	}
	if l.key == nil {
		return value.List(items...), nil
	}
	return l.collect(keys, items)
}

func (l *loop) once(f frame) (key, item, kept value.Value, err error) {
	kept = value.Bool(true)
	if l.keep != nil {
		kept, err = l.keep.eval(f)
	}
	if err != nil || !kept.IsTrue() {
		return key, item, kept, err
	}
	key, err = l.evalKey(f)
	if err != nil {
		return key, item, kept, err
	}
	item, err = l.item.eval(f)
	return key, item, kept, err
}

// evalKey is null for a loop that makes a list.
func (l *loop) evalKey(f frame) (value.Value, error) {
	if l.key == nil {
		return value.Null(), nil
	}
	key, err := l.key.eval(f)
	if err != nil {
		return key, err
	}
	return mapKey(key)
}

func (l *loop) collect(keys, items []value.Value) (value.Value, error) {
	var entries value.MapBuilder
	groups := map[string][]value.Value{}
	for i, key := range keys {
		if _, twice := entries.Get(key); twice && !l.group {
			return failAt(l.where, source.Errorf(l.where, "Duplicate object key",
				"Two items give the key %s. To gather their values in a list, write ... after the value.", key.Shown()))
		}
		if l.group {
			groups[key.AsString()] = append(groups[key.AsString()], items[i])
		}
		entries.Put(key, items[i])
	}
	if !l.group {
		return entries.Value(), nil
	}
	return entries.Value().MapItems(func(key, _ value.Value) value.Value { return value.List(groups[key.AsString()]...) }), nil
}

// splatItem cannot be written as a name, so it hides none.
const splatItem = "[*]"

type splat struct{ over, each node }

func (s *splat) eval(f frame) (value.Value, error) {
	over, err := s.over.eval(f)
	if err != nil || !over.IsKnown() {
		return over, err
	}
	if !over.IsList() && !over.IsNull() {
		over = value.List(over)
	}
	items := make([]value.Value, over.Len())
	for i, item := range over.Items() {
		items[i], err = s.each.eval(f.bind(splatItem, item))
		if err != nil {
			return value.Null(), err
		}
	}
	return value.List(items...), nil
}
