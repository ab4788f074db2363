// Package signature owns how a function declares its parameters, and how the arguments of a call meet them.
// HCL's functions and Jinja's filters, tests, lookups and methods all use it. Each language adds only its own conversions.
package signature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Signature is the parameters of a function.
type Signature struct {
	written              string
	names                []string
	required, positional int
	rest, keywords       bool
}

// Parse reads a signature such as "text pattern flags? *more keyword= **options". A name with ? is optional, and one with =
// can only be passed by name. *more takes the remaining arguments, and **options the remaining named ones.
func Parse(written string) *Signature {
	s := &Signature{written: written}
	for word := range strings.FieldsSeq(written) {
		switch {
		case strings.HasPrefix(word, "**"):
			s.keywords = true
			continue
		case strings.HasPrefix(word, "*"):
			s.rest = true
			continue
		case strings.HasSuffix(word, "?"):
			s.positional++
		case !strings.HasSuffix(word, "="):
			s.positional++
			s.required++
		}
		s.names = append(s.names, strings.TrimRight(word, "?="))
	}
	return s
}

// String is the signature as it was written.
func (s *Signature) String() string { return s.written }

// Bind gives each argument its parameter, without looking at its value. named is a map, or null.
func (s *Signature) Bind(args []value.Value, named value.Value) (Args, error) {
	if len(args) > s.positional && !s.rest {
		return Args{}, s.wrongCount(len(args) + named.Len())
	}
	count := min(len(args), s.positional)
	a := Args{names: s.names, values: args[:count], given: 1<<count - 1, Rest: args[count:]}
	if named.Len() > 0 {
		if err := s.bindNamed(&a, named); err != nil {
			return Args{}, err
		}
	}
	if needed := uint64(1)<<s.required - 1; a.given&needed != needed {
		return Args{}, s.wrongCount(len(args) + named.Len())
	}
	return a, nil
}

func (s *Signature) bindNamed(a *Args, named value.Value) error {
	values := make([]value.Value, len(s.names))
	count := copy(values, a.values)
	var others value.MapBuilder
	for name, v := range named.Entries() {
		switch i := slices.Index(s.names, name.AsString()); {
		case i >= count:
			values[i] = v
			a.given |= 1 << i
		case i >= 0:
			return fmt.Errorf("the argument %s is given twice", name.Text())
		case !s.keywords:
			return fmt.Errorf("it has no argument %q", name.Text())
		default:
			others.Put(name, v)
		}
	}
	a.values, a.Keywords = values, others.Value()
	return nil
}

func (s *Signature) wrongCount(count int) error {
	return fmt.Errorf("it takes (%s), but got %d arguments", strings.Join(strings.Fields(s.written), ", "), count)
}
