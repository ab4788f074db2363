package jinja

import (
	"errors"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// method returns one of Python's methods that change a list or a map, bound to c.
// Earlier values may share c.items, so only appending is done in place.
func (c *cell) method(name string, isMap bool) *python.Function {
	if isMap {
		return c.mapMethod(name)
	}
	change := func(parameters string, items func(a *python.Args) []value.Value) *python.Function {
		return python.DefineLazy(parameters, func(a *python.Args) (value.Value, error) {
			c.items = items(a)
			return value.Null(), nil
		})
	}
	switch name {
	case "append":
		return change("item", func(a *python.Args) []value.Value { return append(c.items, a.Value("item")) })
	case "extend":
		return change("items", func(a *python.Args) []value.Value { return append(c.items, a.Items("items")...) })
	case "insert":
		return change("index item", func(a *python.Args) []value.Value {
			before := python.Must(python.Slice(value.List(c.items...), [3]value.Value{1: value.Int(a.Int("index", 0))})).Items()
			return slices.Concat(before, []value.Value{a.Value("item")}, c.items[len(before):])
		})
	case "remove":
		return change("item", func(a *python.Args) []value.Value {
			found := python.Must(python.ListMethods()["index"].Call([]value.Value{value.List(c.items...), a.Value("item")}, value.Null()))
			i := int(found.AsFloat())
			return slices.Concat(c.items[:i], c.items[i+1:])
		})
	case "reverse":
		return change("", func(*python.Args) []value.Value {
			items := slices.Clone(c.items)
			slices.Reverse(items)
			return items
		})
	case "sort":
		return change("reverse=", func(a *python.Args) []value.Value {
			return python.Must(python.Sorted(c.items, c.items, a.Flag("reverse")))
		})
	case "clear":
		return change("", func(*python.Args) []value.Value { return nil })
	}
	return python.DefineLazy("index?", func(a *python.Args) (value.Value, error) {
		i, ok := python.Position(value.Int(a.Int("index", -1)), len(c.items))
		if !ok {
			return value.Null(), fmt.Errorf("there is no such item in a list of %d", len(c.items))
		}
		item := c.items[i]
		c.items = slices.Concat(c.items[:i], c.items[i+1:])
		return item, nil
	})
}

func (c *cell) mapMethod(name string) *python.Function {
	switch name {
	case "update":
		return python.DefineLazy("*other **entries", func(a *python.Args) (value.Value, error) {
			return value.Null(), updateFrom(c.entries, a)
		})
	case "setdefault":
		return python.DefineLazy("key default?", func(a *python.Args) (value.Value, error) {
			if found, ok := c.entries.Get(a.Value("key")); ok {
				return found, nil
			}
			c.entries.Put(python.Must(a.Value("key"), python.Hashable(a.Value("key"))), a.Value("default"))
			return a.Value("default"), nil
		})
	case "pop":
		return python.DefineLazy("key default?", func(a *python.Args) (value.Value, error) {
			found, ok := c.entries.Get(a.Value("key"))
			if ok {
				c.entries.Delete(a.Value("key"))
				return found, nil
			}
			if !a.Given("default") {
				return found, fmt.Errorf("there is no key %s", a.Value("key").Shown())
			}
			return a.Value("default"), nil
		})
	}
	return python.DefineLazy("", func(*python.Args) (value.Value, error) {
		pairs := python.Pairs(c.entries.Value())
		if name == "clear" {
			return value.Null(), nil
		}
		if len(pairs) == 0 {
			return value.Null(), errors.New("the map is empty")
		}
		return pairs[len(pairs)-1], python.Update(c.entries, value.List(pairs[:len(pairs)-1]...))
	})
}

// updateFrom takes the arguments of dict(), namespace() and update(): a map or pairs, and then names.
func updateFrom(entries *value.MapBuilder, a *python.Args) error {
	if len(a.Rest) > 1 {
		return errors.New("it takes one map or list of pairs, and named arguments")
	}
	if len(a.Rest) == 1 {
		if err := python.Update(entries, a.Rest[0]); err != nil {
			return err
		}
	}
	for name, v := range a.Keywords.Entries() {
		entries.Put(name, v)
	}
	return nil
}
