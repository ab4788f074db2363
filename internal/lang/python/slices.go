package python

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Slice is v[start:stop:step], with null for a bound that is left out.
func Slice(v value.Value, bounds [3]value.Value) (value.Value, error) {
	if err := Check(v, bounds[0], bounds[1], bounds[2]); err != nil {
		return v, err
	}
	if v.IsList() {
		items, err := sliced(v.Items(), bounds)
		return sameSort(v, items), err
	}
	if !IsText(v) {
		return v, fmt.Errorf("cannot take a slice of %s", Describe(v))
	}
	characters, err := sliced(Characters(v.AsString()), bounds)
	return value.String(strings.Join(characters, "")), err
}

func sliced[T any](items []T, bounds [3]value.Value) ([]T, error) {
	var given [3]int
	for i, bound := range bounds {
		if !bound.IsNull() && !IsInteger(bound) {
			return nil, fmt.Errorf("the bounds of a slice must be whole numbers, not %s", Describe(bound))
		}
		given[i] = int(max(min(bound.AsFloat(), math.MaxInt32), math.MinInt32))
	}
	step := cmp.Or(given[2], 1)
	if given[2] == 0 && !bounds[2].IsNull() {
		return nil, errors.New("the step of a slice cannot be 0")
	}
	ends := [2]int{0, len(items)}
	if step < 0 {
		ends = [2]int{len(items) - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i := range ends {
		if given[i] < 0 {
			given[i] += len(items)
		}
		if !bounds[i].IsNull() {
			ends[i] = max(low, min(given[i], high))
		}
	}
	if step == 1 {
		return items[ends[0]:max(ends[0], ends[1])], nil
	}
	var result []T
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		result = append(result, items[i])
	}
	return result, nil
}
