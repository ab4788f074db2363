package python

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Truth is bool(v).
func Truth(v value.Value) (bool, error) {
	switch v.Kind() {
	case value.NullKind:
		return false, nil
	case value.BoolKind, value.IntKind, value.FloatKind:
		return v.AsFloat() != 0, nil
	case value.StringKind:
		if span, ok := v.Meaning().(Duration); ok {
			return span != Duration{}, nil
		}
		return v.AsString() != "", nil
	case value.ListKind, value.MapKind, value.LazyKind:
		n, err := Len(v)
		return n > 0, err
	}
	err := Check(v)
	return err == nil, err
}

// Equal is a == b.
func Equal(a, b value.Value) (bool, error) {
	if IsText(a) && IsText(b) {
		return a.AsString() == b.AsString() && IsAbsent(a) == IsAbsent(b), nil
	}
	if err := Check(a, b); err != nil {
		return false, err
	}
	switch {
	case IsNumber(a) && IsNumber(b):
		return compareNumbers(a, b) == 0, nil
	case IsMapping(a) && IsMapping(b):
		return equalMaps(a.Force(), b.Force())
	case a.Kind() != b.Kind() || a.Len() != b.Len() || IsTuple(a) != IsTuple(b):
		return false, nil
	case a.IsList():
		differs, err := firstDifference(a.Items(), b.Items())
		return differs < 0, err
	case a.IsString():
		order, ok := compareTimes(a, b)
		return ok && order == 0, nil
	}
	return a.Meaning() == b.Meaning(), nil
}

func equalMaps(a, b value.Value) (bool, error) {
	if a.Len() != b.Len() {
		return false, nil
	}
	for key, item := range a.Entries() {
		other, ok := b.Get(key)
		if !ok {
			return false, nil
		}
		if same, err := Equal(item, other); !same {
			return false, err
		}
	}
	return true, nil
}

func firstDifference(a, b []value.Value) (int, error) {
	for i := range min(len(a), len(b)) {
		if same, err := Equal(a[i], b[i]); !same {
			return i, err
		}
	}
	return -1, nil
}

// unordered is how NaN compares with any number.
const unordered = 2

func compareNumbers(a, b value.Value) int {
	x, small := a.AsInt()
	if y, ok := b.AsInt(); ok && small {
		return cmp.Compare(x, y)
	}
	if math.IsNaN(a.AsFloat()) || math.IsNaN(b.AsFloat()) {
		return unordered
	}
	exact := func(v value.Value) *big.Float {
		if IsInteger(v) {
			return new(big.Float).SetInt(v.AsBigInt())
		}
		return big.NewFloat(v.AsFloat())
	}
	return exact(a).Cmp(exact(b))
}

// Order is -1, 0 or 1 as a sorts before, with or after b, and more for NaN.
func Order(a, b value.Value) (int, error) {
	switch {
	case IsText(a) && IsText(b):
		return strings.Compare(a.AsString(), b.AsString()), nil
	case IsNumber(a) && IsNumber(b):
		return compareNumbers(a, b), nil
	case a.IsList() && b.IsList() && IsTuple(a) == IsTuple(b):
		i, err := firstDifference(a.Items(), b.Items())
		if err != nil || i < 0 {
			return cmp.Compare(a.Len(), b.Len()), err
		}
		return Order(a.Items()[i], b.Items()[i])
	}
	if order, ok := compareTimes(a, b); ok {
		return order, nil
	}
	if err := Check(a, b); err != nil {
		return 0, err
	}
	return 0, fmt.Errorf("cannot tell which is greater of %s and %s", Describe(a), Describe(b))
}

// Compare applies ==, !=, <, <=, >, >=, in or not in.
func Compare(operator string, a, b value.Value) (bool, error) {
	switch operator {
	case "==", "!=":
		same, err := Equal(a, b)
		return same == (operator == "=="), err
	case "in", "not in":
		found, err := Contains(b, a)
		return found == (operator == "in"), err
	}
	order, err := Order(a, b)
	switch order {
	case -1:
		return operator == "<" || operator == "<=", err
	case 0:
		return operator == "<=" || operator == ">=", err
	case 1:
		return operator == ">" || operator == ">=", err
	}
	return false, err
}

// Contains is item in container.
func Contains(container, item value.Value) (bool, error) {
	if at, ok := container.IndexOfString(item); ok {
		return at >= 0, nil
	}
	if container.IsList() {
		i, err := Index(container.Items(), item)
		return i >= 0, err
	}
	if err := Check(container, item); err != nil {
		return false, err
	}
	switch {
	case IsText(container) && IsText(item):
		return strings.Contains(container.AsString(), item.AsString()), nil
	case IsMapping(container):
		return hasKey(container, item)
	}
	return false, fmt.Errorf("cannot look for %s in %s", Describe(item), Describe(container))
}

// keyed is a lazy map that knows its keys without computing an entry.
type keyed interface{ Has(key string) bool }

func hasKey(mapping, key value.Value) (bool, error) {
	lazy, isLazy := mapping.AsLazy()
	if keys, ok := lazy.(keyed); ok {
		return key.IsString() && keys.Has(key.AsString()), Hashable(key)
	}
	found, ok := Entry(mapping, key)
	if isLazy && !found.IsKnown() {
		return false, value.ErrUnknown
	}
	return ok, Hashable(key)
}

// Index returns where item first is among items, or -1.
func Index(items []value.Value, item value.Value) (int, error) {
	for i := range items {
		if same, err := Equal(items[i], item); same || err != nil {
			return i, err
		}
	}
	return -1, nil
}

// Hashable says why v cannot be a map's key, or is nil.
func Hashable(v value.Value) error {
	if IsMapping(v) || v.IsList() && !IsTuple(v) || v.Kind() == value.OpaqueKind && FailureOf(v) == nil {
		return fmt.Errorf("%s cannot be a key", v.Describe())
	}
	for _, item := range v.Items() {
		if err := Hashable(item); err != nil {
			return err
		}
	}
	return Check(v)
}

// Sorted returns items in the order of their keys, which stand side by side with them. It is stable, also in reverse.
func Sorted(items, keys []value.Value, reverse bool) (sorted []value.Value, err error) {
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) (result int) {
		if reverse {
			a, b = b, a
		}
		if err == nil {
			result, err = Order(keys[a], keys[b])
		}
		return result
	})
	sorted = make([]value.Value, len(items))
	for i, from := range order {
		sorted[i] = items[from]
	}
	return sorted, err
}
