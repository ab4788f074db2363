package filters

import (
	"errors"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func iterateAll(lists []value.Value) (all [][]value.Value) {
	for _, list := range lists {
		all = append(all, python.Must(python.Iterate(list)))
	}
	return all
}

// zip stops at the shortest list, unless there is something to fill the others with.
func zip(lists []value.Value, fill *value.Value, strict bool) (value.Value, error) {
	var rows collector
	for i, all := 0, iterateAll(lists); ; i++ {
		row, ended := make([]value.Value, len(all)), 0
		for j, items := range all {
			if i < len(items) {
				row[j] = items[i]
				continue
			}
			ended++
			if fill != nil {
				row[j] = *fill
			}
		}
		if strict && ended > 0 && ended < len(all) {
			return value.Null(), errors.New("the lists differ in length")
		}
		if ended == len(all) || ended > 0 && fill == nil {
			return rows.list()
		}
		rows.add(value.Tuple.Of(row...))
	}
}

func product(a *python.Args) (value.Value, error) {
	repeat := max(a.Int("repeat", 1), 0)
	if err := python.Fits(repeat, len(a.Rest)*python.ItemSize); err != nil {
		return value.Null(), err
	}
	rows := []value.Value{value.Tuple.Of()}
	for _, items := range slices.Repeat(iterateAll(a.Rest), repeat) {
		var longer collector
		for _, row := range rows {
			for _, item := range items {
				longer.add(value.Tuple.Of(append(row.Items(), item)...))
			}
		}
		rows = longer.items
	}
	return value.List(rows...), nil
}

// selections picks r items in every way: in any order, or only in their own.
func selections(parameters string, anyOrder bool) *python.Function {
	return python.DefineLazy(parameters, func(a *python.Args) (value.Value, error) {
		var rows collector
		var pick func(row, left []value.Value, wanted int)
		pick = func(row, left []value.Value, wanted int) {
			if wanted == 0 {
				rows.add(value.Tuple.Of(slices.Clone(row)...))
			}
			for i := 0; wanted > 0 && wanted <= len(left) && i < len(left); i++ {
				rest := left[i+1:]
				if anyOrder && wanted > 1 {
					rest = slices.Concat(left[:i], rest)
				}
				pick(append(row, left[i]), rest, wanted-1)
			}
		}
		items := a.Items("iterable")
		if wanted := a.Int("r", len(items)); wanted < 0 || wanted > 100 && wanted < len(items) || anyOrder && wanted > 100 {
			return value.Null(), errors.New("r must be from 0 to 100")
		}
		pick(nil, items, a.Int("r", len(items)))
		return rows.list()
	})
}
