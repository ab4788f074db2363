// Package filters owns the filters and tests of Jinja, ansible-core and the common collections, one subject to a file.
// They know nothing of a rendering, so HCL and pongo2 can call them too.
package filters

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// Library is the filters and tests by name. Each takes its subject as its first argument.
type Library struct{ Filters, Tests python.Table }

// Dialect is the few ways in which HCL, pongo2 and older versions differ from Ansible.
type Dialect uint8

const (
	// Ansible is exact.
	Ansible Dialect = iota
	// Native reads a pattern as RE2 does where that can, and keeps numbers in the order of their lists.
	// It compares any two versions, with or without a v.
	Native
	// OlderAnsible is Ansible before 2.19, whose JSON sorts keys that are numbers as numbers.
	OlderAnsible
	// OldestAnsible is that before 2.16, which also keeps numbers in the order of their lists.
	OldestAnsible
)

// Library builds the tables.
func (d Dialect) Library() *Library {
	patterns := &patterns{}
	if d == Native {
		patterns.flags = pyre.RE2
	}
	return &Library{
		Filters: merged(lists(), orderings(), sets(d), mappings(), numbers(), texts(), markup(), paths(), encodings(), formats(d),
			volatile(times()),
			regexFilters(patterns), volatile(chance()), volatile(passwords()), networks(), queries(), collectionFilters(), certificates()),
		Tests: merged(typeTests(), comparisonTests(), resultTests(), volatile(pathTests()), regexTests(patterns), versionTests(d),
			volatile(vaultTests()), networkTests()),
	}
}

// merged joins tables. A key may have several names, with spaces between them.
func merged(parts ...python.Table) python.Table {
	all := python.Table{}
	for _, part := range parts {
		for names, function := range part {
			for name := range strings.FieldsSeq(names) {
				all[name] = function
			}
		}
	}
	return all
}

// volatile marks functions that depend on chance, the clock or the disk.
func volatile(table python.Table) python.Table {
	for _, function := range table {
		function.Volatile()
	}
	return table
}

// Attribute follows a path such as "a.b.0" from item. A null path is item itself,
// and a fallback that is not null replaces what is missing.
func Attribute(item, steps, fallback value.Value) value.Value {
	step := func(key value.Value) {
		item = python.Item(item, key, func() string { return "an item" })
		if !fallback.IsNull() && python.IsUndefined(item) {
			item = fallback
		}
	}
	if steps.IsString() {
		for part := range strings.SplitSeq(steps.AsString(), ".") {
			if n, err := strconv.ParseUint(part, 10, 31); err == nil {
				step(value.Int(int(n)))
			} else {
				step(steps.Like(value.String(part)))
			}
		}
	} else if !steps.IsNull() {
		step(steps)
	}
	return item
}

// onAny defines a filter that changes the text of any value.
func onAny(change func(string) string) *python.Function {
	return python.Define("value", func(a *python.Args) (value.Value, error) { return value.String(change(a.Str("value"))), nil })
}

// method defines a filter that is a string's method, called on the text of any value.
func method(name, parameters string, defaults ...value.Value) *python.Function {
	return python.Define("value "+parameters, func(a *python.Args) (value.Value, error) {
		args := []value.Value{value.String(a.Str("value"))}
		for i, parameter := range a.Names()[1:] {
			args = append(args, a.Or(parameter, defaults[i]))
		}
		return python.TextMethods()[name].Call(args, value.Null())
	})
}

// choice returns an argument that must be one of some words. The first is the default.
func choice(a *python.Args, name string, words ...string) string {
	word := a.TextOr(name, words[0])
	if !slices.Contains(words, word) {
		signature.Refuse(fmt.Errorf("%s must be one of %s, not %s", name, strings.Join(words, ", "), a.Value(name).Shown()))
	}
	return word
}

// collector builds a list that may grow beyond the limit.
type collector struct {
	items []value.Value
	size  int
}

func (c *collector) add(item value.Value) {
	c.size += item.Size()
	if c.size > value.MaxSize {
		signature.Refuse(python.ErrTooLarge)
	}
	c.items = append(c.items, item)
}

func (c *collector) list() (value.Value, error) { return value.List(c.items...), nil }
