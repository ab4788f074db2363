package filters

import (
	"errors"
	"math"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func lists() python.Table {
	return python.Table{
		"length count": python.DefineLazy("value", func(a *python.Args) (value.Value, error) {
			n, err := python.Len(a.Value("value"))
			return value.Int(n), err
		}),
		"list":  python.DefineLazy("value", func(a *python.Args) (value.Value, error) { return value.List(a.Items("value")...), nil }),
		"first": end(0), "last": end(-1),
		"reverse": python.DefineLazy("value", func(a *python.Args) (value.Value, error) {
			if python.IsText(a.Value("value")) {
				return value.String(python.Reverse(a.Text("value"))), nil
			}
			return python.Slice(value.List(a.Items("value")...), [3]value.Value{2: value.Int(-1)})
		}),
		"join": python.Define("value d? attribute?", func(a *python.Args) (value.Value, error) {
			var texts []string
			for _, item := range a.Items("value") {
				texts = append(texts, python.Must(python.Str(Attribute(item, a.Value("attribute"), value.Null()))))
			}
			return python.Text(python.Join(texts, python.Must(python.Str(a.Or("d", value.String(""))))))
		}),
		"sum": python.Define("iterable attribute? start?", sum),
		"flatten": python.DefineLazy("mylist levels? skip_nulls?", func(a *python.Args) (value.Value, error) {
			levels := -1
			if a.Has("levels") {
				levels = max(int(a.Float("levels")), 0)
			}
			return value.List(flatten(nil, a.Items("mylist"), levels, a.FlagOr("skip_nulls", true))...), nil
		}),
		"batch": python.DefineLazy("value linecount fill_with?", batch),
		"slice": python.DefineLazy("value slices fill_with?", columns),
		"zip": python.DefineLazy("*lists strict=", func(a *python.Args) (value.Value, error) {
			return zip(a.Rest, nil, a.Flag("strict"))
		}),
		"zip_longest": python.DefineLazy("*lists fillvalue=", func(a *python.Args) (value.Value, error) {
			return zip(a.Rest, new(a.Value("fillvalue")), false)
		}),
		"product":      python.DefineLazy("*lists repeat=", product),
		"permutations": selections("iterable r?", true), "combinations": selections("iterable r", false),
	}
}

func end(index int) *python.Function {
	return python.DefineLazy("seq", func(a *python.Args) (value.Value, error) {
		items := a.Items("seq")
		if i, ok := python.Position(value.Int(index), len(items)); ok {
			return items[i], nil
		}
		return value.Null(), errEmpty()
	})
}

func errEmpty() error { return &value.Undefined{Message: "there is no item, as the list is empty"} }

// sum adds floats as Python does, carrying what each step rounds away, up to the first that is written in a variable.
func sum(a *python.Args) (value.Value, error) {
	total, lost := a.Or("start", value.Int(0)), 0.0
	if total.IsString() {
		return total, errors.New("it cannot add strings. Use join")
	}
	carries := true
	for _, item := range a.Items("iterable") {
		item = Attribute(item, a.Value("attribute"), value.Null())
		if _, written := item.Position(); written && carries {
			total, lost, carries = withLost(total, lost), 0, false
		}
		next := python.Must(python.Operate("+", total, item))
		if larger, smaller := total.AsFloat(), item.AsFloat(); carries && total.Kind() == value.FloatKind {
			if math.Abs(larger) < math.Abs(smaller) {
				larger, smaller = smaller, larger
			}
			lost += larger - next.AsFloat() + smaller
		}
		total = next
	}
	return withLost(total, lost), nil
}

func withLost(total value.Value, lost float64) value.Value {
	return either(lost == 0 || math.IsNaN(lost) || math.IsInf(lost, 0), total, value.Float(total.AsFloat()+lost))
}

// flatten appends items to into. levels below zero is all of them.
func flatten(into, items []value.Value, levels int, skipNulls bool) []value.Value {
	for _, item := range items {
		signature.Refuse(python.Check(item))
		switch {
		case skipNulls && (item.IsNull() || item.AsString() == "None" || item.AsString() == "null"):
		case item.IsList() && levels != 0:
			into = flatten(into, item.Items(), levels-1, skipNulls)
		default:
			into = append(into, item)
		}
	}
	return into
}

func positive(a *python.Args, name string) int {
	inRange := func(v value.Value) bool { return v.AsFloat() >= 1 && v.AsFloat() <= value.MaxValues }
	a.Need(name, inRange, "a number from 1 to 500000")
	return a.Int(name, 0)
}

func batch(a *python.Args) (value.Value, error) {
	var rows collector
	size := positive(a, "linecount")
	for row := range slices.Chunk(a.Items("value"), size) {
		for len(row) < size && a.Has("fill_with") {
			row = append(row, a.Value("fill_with"))
		}
		rows.add(value.List(row...))
	}
	return rows.list()
}

func columns(a *python.Args) (value.Value, error) {
	var all collector
	items, count := a.Items("value"), positive(a, "slices")
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		column := slices.Clip(items[i*size+min(i, longer) : (i+1)*size+min(i+1, longer)])
		if i >= longer && a.Has("fill_with") {
			column = append(column, a.Value("fill_with"))
		}
		all.add(value.List(column...))
	}
	return all.list()
}
