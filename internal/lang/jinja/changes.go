package jinja

import (
	"errors"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// changes holds what a template has done to lists and maps with append, update and the like. The values themselves never
// change, so no variable is altered outside the rendering: whatever reads one asks here for its contents first.
type changes struct {
	cells map[value.Address]*cell
	// flat remembers the long lists and maps that hold no other, which saves looking through them again.
	flat map[value.Address]bool
	// literals are the lists and maps that are written in a template which may change them: see passed.
	literals map[value.Address]bool
}

// cell is the contents of one list or map that was changed.
type cell struct {
	// frozen is the contents as a value. It is null after a change, when they are in items or entries.
	frozen  value.Value
	items   []value.Value
	entries *value.MapBuilder
	// size is at least what the contents count towards value.MaxSize.
	size int
}

func (c *changes) cellOf(v value.Value) *cell {
	if c.cells == nil || !isListOrMap(v) {
		return nil
	}
	return c.cells[v.Address()]
}

// current returns a list or map with its own items as they are now.
func (c *changes) current(v value.Value) value.Value {
	changed := c.cellOf(v)
	switch {
	case changed == nil:
		return v
	case !changed.frozen.IsNull():
	case v.IsList():
		changed.frozen = value.List(changed.items...).At(v.Address())
	default:
		changed.frozen, changed.entries = changed.entries.Value().At(v.Address()), nil
	}
	return changed.frozen
}

// changedMap returns the entries of a map that is being changed. Reading them there saves a copy for each change.
func (c *changes) changedMap(v value.Value) *value.MapBuilder {
	if changed := c.cellOf(v); changed != nil && changed.frozen.IsNull() {
		return changed.entries
	}
	return nil
}

func (c *changes) changedEntry(v, key value.Value) (value.Value, bool) {
	if entries := c.changedMap(v); entries != nil && key.IsScalar() {
		return entries.Get(key)
	}
	return v, false
}

// settled is current for v and all that is in it.
func (c *changes) settled(v value.Value) value.Value {
	if c.cells == nil {
		return v
	}
	left := 2 * value.MaxValues
	v, _ = c.settle(v, 0, &left)
	if left < 0 {
		return python.Fail(errors.New("a list or map contains itself, or is too large"))
	}
	return v
}

func (c *changes) settle(v value.Value, depth int, left *int) (_ value.Value, changed bool) {
	*left--
	if depth > 2*maxDepth {
		*left = -1
	}
	if *left < 0 || !isListOrMap(v) {
		return v, false
	}
	changed = c.cellOf(v) != nil
	if !changed && v.Len() > longList && c.flat[v.Address()] {
		return v, false
	}
	v = c.current(v)
	settled := c.settleItems(v, depth, left)
	if settled == nil {
		return v, changed
	}
	return v.MapItems(func(_, _ value.Value) (item value.Value) {
		item, settled = settled[0], settled[1:]
		return item
	}).At(v.Address()), true
}

// settleItems returns the items or values of v as they are now, or nil if none has changed.
func (c *changes) settleItems(v value.Value, depth int, left *int) (settled []value.Value) {
	items := v.Items()
	if v.IsMap() {
		items = v.Values()
	}
	flat := true
	for i, item := range items {
		flat = flat && !isListOrMap(item)
		now, changed := c.settle(item, depth+1, left)
		if !changed {
			continue
		}
		if settled == nil {
			settled = slices.Clone(items)
		}
		settled[i] = now
	}
	if flat && len(items) > longList {
		c.flat[v.Address()] = true
	}
	return settled
}

// longList is the length above which it pays to remember that a list or map holds no other.
const longList = 32

func isListOrMap(v value.Value) bool { return v.IsList() || v.IsMap() }

// literal notes a list or map for passed. Before 2.19, nothing was copied.
func (r *run) literal(v value.Value) value.Value {
	if r.template.Mutates && r.dialect == Current && isListOrMap(v) {
		if r.literals == nil {
			r.literals = map[value.Address]bool{}
		}
		r.literals[v.Address()] = true
	}
	return v
}

func (c *changes) isLiteral(v value.Value) bool {
	return c.literals != nil && isListOrMap(v) && c.literals[v.Address()]
}

// passed returns v as it goes into a call or comes out of one. Ansible copies a literal there, so that a later change
// to it is not seen; a variable's list or map stays the same one.
func (c *changes) passed(v value.Value) value.Value {
	if !c.isLiteral(v) {
		return v
	}
	return c.copied(c.settled(v))
}

func (c *changes) copied(v value.Value) value.Value {
	if !c.isLiteral(v) {
		return v
	}
	return v.MapItems(func(_, item value.Value) value.Value { return c.copied(item) })
}

func isMutator(v value.Value, name string) bool {
	switch name {
	case "append", "extend", "insert", "remove", "reverse", "sort":
		return v.IsList() && !python.IsTuple(v)
	case "update", "setdefault", "popitem":
		return v.IsMap()
	case "pop", "clear":
		return v.IsMap() || v.IsList() && !python.IsTuple(v)
	}
	return false
}

// mutate calls a method that changes a list or a map.
func (r *run) mutate(v value.Value, name string, args []value.Value, named value.Value) (result value.Value, err error) {
	if r.cells == nil {
		r.cells, r.flat = map[value.Address]*cell{}, map[value.Address]bool{}
	}
	changed := r.cellOf(v)
	if changed == nil {
		changed = &cell{frozen: v, items: v.Items(), size: v.Size()}
		r.cells[v.Address()] = changed
	}
	for i, arg := range args {
		args[i] = r.current(arg)
		changed.size += args[i].Size()
	}
	if !r.guessing && changed.frozen.IsKnown() {
		if v.IsMap() && changed.entries == nil {
			changed.entries = changed.frozen.Edit()
		}
		changed.frozen = value.Null()
		result, err = changed.method(name, v.IsMap()).Call(args, named)
	}
	if r.guessing || !changed.frozen.IsKnown() || errors.Is(err, value.ErrUnknown) {
		changed.frozen = value.Unknown()
		return value.Unknown(), nil
	}
	changed.size += named.Size()
	if changed.size > 2*value.MaxSize {
		changed.size = r.current(v).Size()
		if changed.size > value.MaxSize {
			r.exceed(0, "%w", python.ErrTooLarge)
		}
	}
	return result, err
}
