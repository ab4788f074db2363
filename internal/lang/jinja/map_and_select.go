package jinja

import (
	"cmp"
	"errors"
	"slices"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// eachItem is the items that map and select go through. To them, anything false has none.
// args[name] names the filter or test.
func (r *run) eachItem(args []value.Value, named value.Value, name int) ([]value.Value, error) {
	if err := python.Check(slices.Concat(args, named.Values())...); err != nil {
		return nil, err
	}
	if name < len(args) && args[name].HasSecret() {
		return nil, errors.New("a secret cannot be the name of a filter or a test")
	}
	if holds, _ := python.Truth(r.current(args[0])); !holds {
		return nil, nil
	}
	return python.Iterate(r.settled(args[0]))
}

func (r *run) mapFilter(at syntax.At, args []value.Value, named value.Value) (value.Value, error) {
	items, err := r.eachItem(args, named, 1)
	attribute, byAttribute := named.Get(value.String("attribute"))
	if err != nil || len(args) == 1 && !byAttribute {
		return value.Null(), cmp.Or(err, errors.New("it needs the name of a filter, or attribute="))
	}
	mapped, size := make([]value.Value, len(items)), 0
	for i, item := range items {
		if len(args) == 1 {
			mapped[i] = filters.Attribute(item, attribute, named.Field("default"))
		} else {
			mapped[i] = r.apply(at, args[1].AsString(), false, append([]value.Value{item}, args[2:]...), named)
		}
		size += mapped[i].Size()
		if size > value.MaxSize {
			return value.Null(), python.ErrTooLarge
		}
	}
	return value.List(mapped...), nil
}

func (r *run) selectFilter(at syntax.At, name string, args []value.Value, named value.Value) (value.Value, error) {
	byAttribute := name == "selectattr" || name == "rejectattr"
	selects := name == "select" || name == "selectattr"
	testAt := 1
	if byAttribute {
		testAt = 2
	}
	items, err := r.eachItem(args, named, testAt)
	if err != nil {
		return value.Null(), err
	}
	test, attribute := args[1:], value.Null()
	if byAttribute {
		if len(test) == 0 {
			return value.Null(), errors.New("it needs the name of an attribute")
		}
		attribute, test = test[0], test[1:]
	}
	var kept []value.Value
	for _, item := range items {
		verdict := filters.Attribute(item, attribute, value.Null())
		if len(test) > 0 {
			verdict = r.apply(at, test[0].AsString(), true, append([]value.Value{verdict}, test[1:]...), named)
		}
		holds, err := python.Truth(verdict)
		if err != nil {
			return value.Null(), err
		}
		if holds == selects {
			kept = append(kept, item)
		}
	}
	return value.List(kept...), nil
}
