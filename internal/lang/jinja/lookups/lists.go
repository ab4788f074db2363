package lookups

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// ofTerms defines a lookup that only rearranges its terms.
func ofTerms(arrange func(terms []value.Value) ([]value.Value, error)) *python.Function {
	return python.DefineLazy("*terms", func(a *python.Args) (value.Value, error) {
		found, err := arrange(a.Rest)
		return value.List(found...), err
	})
}

func list(Controller) *python.Function {
	return ofTerms(func(terms []value.Value) ([]value.Value, error) { return terms, nil })
}

func items(Controller) *python.Function {
	return ofTerms(func(terms []value.Value) ([]value.Value, error) { return flatten(terms).Items(), nil })
}

func indexedItems(Controller) *python.Function {
	return ofTerms(func(terms []value.Value) ([]value.Value, error) {
		return flatten(terms).MapItems(func(index, item value.Value) value.Value { return value.Tuple.Of(index, item) }).Items(), nil
	})
}

func dict(Controller) *python.Function {
	return ofTerms(func(terms []value.Value) (entries []value.Value, _ error) {
		for _, term := range terms {
			if !python.IsMapping(term) {
				return nil, fmt.Errorf("a term must be a map, not %s", term.Describe())
			}
			for key, item := range python.Shallow(term).Entries() {
				entries = append(entries, value.Object(map[string]value.Value{"key": key, "value": item}))
			}
		}
		return entries, nil
	})
}

// rows runs a filter that makes tuples from lists, and opens the lists inside each tuple.
func rows(c Controller, filter string) *python.Function {
	return ofTerms(func(terms []value.Value) ([]value.Value, error) {
		if len(terms) == 0 {
			return nil, errors.New("it needs at least one list")
		}
		if c.IsOlder() {
			terms = value.List(terms...).MapItems(asList).Items()
		}
		tuples, err := c.Filter(filter).Call(terms, value.Null())
		return tuples.MapItems(func(_, row value.Value) value.Value { return flatten(row.Items()) }).Items(), err
	})
}

// asList makes one item of a term that is no list or map.
func asList(_, term value.Value) value.Value {
	if term.IsList() || python.IsMapping(term) {
		return term
	}
	return value.List(term)
}

func flattened(Controller) *python.Function { return ofTerms(flattenAll) }

// flattenAll opens lists at every depth, and trims texts. As in Ansible, the text None or null ends the list that it is in.
func flattenAll(terms []value.Value) (all []value.Value, _ error) {
	for _, term := range terms {
		for term.IsList() && term.Len() == 1 {
			term = term.Items()[0]
		}
		if err := python.Check(term); err != nil {
			return nil, err
		}
		switch text := term.AsString(); {
		case text == "None" || text == "null":
			return all, nil
		case term.IsList():
			inner, err := flattenAll(term.Items())
			if err != nil {
				return nil, err
			}
			all = append(all, inner...)
		case text != strings.TrimSpace(text):
			all = append(all, term.Like(value.String(strings.TrimSpace(text))))
		default:
			all = append(all, term)
		}
	}
	return all, nil
}

func nested(c Controller) *python.Function   { return rows(c, "product") }
func together(c Controller) *python.Function { return rows(c, "zip_longest") }

func randomChoice(Controller) *python.Function {
	return ofTerms(func(terms []value.Value) ([]value.Value, error) {
		if len(terms) == 0 {
			return nil, nil
		}
		return []value.Value{terms[python.Must(python.NewRandom(value.Null())).Index(len(terms))]}, nil
	})
}

// subelements differs from the filter: it leaves out skipped results, and takes the inner list out of each element.
func subelements(Controller) *python.Function {
	return python.Define("elements path flags?", func(a *python.Args) (value.Value, error) {
		elements := a.Need("elements", func(v value.Value) bool { return v.IsList() || v.IsMap() }, "a list or a map")
		skipMissing, _ := a.Value("flags").Field("skip_missing").ToBool()
		var pairs []value.Value
		for _, element := range slices.Concat(elements.Items(), elements.Values()) {
			if elements.Field("skipped").IsTrue() || element.Field("skipped").IsTrue() {
				continue
			}
			rest, inner, found := without(element, strings.Split(a.Text("path"), "."))
			if !element.IsMap() || found && !inner.IsList() || !found && !skipMissing {
				return element, fmt.Errorf("each element must be a map that has a list at %s", a.Value("path").Shown())
			}
			for _, item := range inner.Items() {
				pairs = append(pairs, value.Tuple.Of(rest, item))
			}
		}
		return value.List(pairs...), nil
	})
}

// without takes what is at a path out of a map.
func without(v value.Value, steps []string) (rest, taken value.Value, found bool) {
	key, entries := value.String(steps[0]), v.Edit()
	taken, found = v.Get(key)
	if found && len(steps) > 1 {
		rest, taken, found = without(taken, steps[1:])
		entries.Put(key, rest)
	} else {
		entries.Delete(key)
	}
	return entries.Value(), taken, found
}
