package filters

import (
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Ansible leaves the order of a set to Python's hashes. Whole numbers come in that order here too. For strings it changes
// from run to run, and here it is that of the lists.
func sets(dialect Dialect) python.Table {
	keepsOrder := dialect == Native || dialect == OldestAnsible
	operation := func(operator byte, keep func(inA, inB bool) bool) *python.Function {
		return python.Define("a b", func(a *python.Args) (value.Value, error) {
			if numbers, ok := python.OperateOnSets(operator, a.Items("a"), a.Items("b")); ok && !keepsOrder {
				return value.List(numbers...), nil
			}
			inA, inB := setOf(a.Items("a")), setOf(a.Items("b"))
			all := slices.DeleteFunc(slices.Concat(a.Items("a"), a.Items("b")), func(item value.Value) bool {
				key := identity(item)
				return !keep(inA[key], inB[key])
			})
			return value.List(distinct(all, all)...), nil
		})
	}
	return python.Table{
		"union":                operation('|', func(_, _ bool) bool { return true }),
		"intersect":            operation('&', func(inA, inB bool) bool { return inA && inB }),
		"difference":           operation('-', func(inA, inB bool) bool { return inA && !inB }),
		"symmetric_difference": operation('^', func(inA, inB bool) bool { return inA != inB }),
	}
}

// identity is the same for values that are equal, lists and maps too.
func identity(v value.Value) string {
	v = python.Must(python.Data(v))
	var parts []string
	for _, item := range v.Items() {
		parts = append(parts, strconv.Quote(identity(item)))
	}
	for key, item := range v.Entries() {
		parts = append(parts, strconv.Quote(key.Identity())+strconv.Quote(identity(item)))
	}
	if v.IsMap() {
		slices.Sort(parts)
	} else if !v.IsList() {
		return v.Identity()
	}
	return "\x00" + python.TypeName(v) + strings.Join(parts, "")
}

func setOf(items []value.Value) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[identity(item)] = true
	}
	return set
}

func allHashable(items []value.Value) bool {
	return !slices.ContainsFunc(items, func(item value.Value) bool { return python.Hashable(item) != nil })
}

// distinct keeps the first item for each key.
func distinct(items, keys []value.Value) (kept []value.Value) {
	seen := make(map[string]bool, len(items))
	for i, item := range items {
		if key := identity(keys[i]); !seen[key] {
			seen[key] = true
			kept = append(kept, item)
		}
	}
	return kept
}
