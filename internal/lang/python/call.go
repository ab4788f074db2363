package python

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Function is something that a template can call: a filter, a test, a method or a lookup.
type Function struct {
	signature            string
	names                []string
	required, positional int
	rest, keywords       bool
	lazy, open, volatile bool
	body                 func(*Args) (value.Value, error)
}

// Table holds functions by name.
type Table map[string]*Function

// Define makes a function from a signature such as "text pattern flags? *more keyword= **options".
// A name with ? is optional, and one with = can only be passed by name.
// The body sees its arguments wholly known, and with no failure or lazy map anywhere inside them.
func Define(signature string, body func(*Args) (value.Value, error)) *Function {
	f := &Function{signature: signature, body: body}
	for word := range strings.FieldsSeq(signature) {
		switch {
		case strings.HasPrefix(word, "**"):
			f.keywords = true
			continue
		case strings.HasPrefix(word, "*"):
			f.rest = true
			continue
		case strings.HasSuffix(word, "?"):
			f.positional++
		case !strings.HasSuffix(word, "="):
			f.required, f.positional = f.required+1, f.positional+1
		}
		f.names = append(f.names, strings.TrimRight(word, "?="))
	}
	return f
}

// DefineLazy is Define for a function that only moves the parts of its arguments about, or checks those that it reads.
// That keeps a list of hosts' variables cheap, and lets an undefined item be filtered out.
func DefineLazy(signature string, body func(*Args) (value.Value, error)) *Function {
	f := Define(signature, body)
	f.lazy = true
	return f
}

// DefineOpen is DefineLazy for a function whose named arguments may themselves be unknown or failures.
func DefineOpen(signature string, body func(*Args) (value.Value, error)) *Function {
	f := DefineLazy(signature, body)
	f.open = true
	return f
}

// Volatile notes that f may answer the same arguments differently, and returns it.
func (f *Function) Volatile() *Function {
	f.volatile = true
	return f
}

// IsVolatile reports whether Volatile was called.
func (f *Function) IsVolatile() bool { return f.volatile }

// Call runs the function. named is a map, or null.
func (f *Function) Call(args []value.Value, named value.Value) (value.Value, error) {
	result, _, err := f.Trace(args, named)
	return result, err
}

// Trace is Call, and also returns the arguments as the body saw them. A secret in a lazy map shows only there.
func (f *Function) Trace(args []value.Value, named value.Value) (result value.Value, inputs []value.Value, err error) {
	if args, named, err = f.prepare(args, named); err == nil {
		result, err = f.run(args, named)
	}
	return result, append(slices.Clip(args), named.Values()...), err
}

func (f *Function) run(args []value.Value, named value.Value) (result value.Value, err error) {
	a, err := f.bind(args, named)
	if err != nil {
		return value.Null(), err
	}
	defer func() {
		if r := recover(); r != nil {
			refused, ok := r.(refusal)
			if !ok {
				panic(r)
			}
			err = refused.error
		}
	}()
	return f.body(a)
}

func (f *Function) prepare(args []value.Value, named value.Value) ([]value.Value, value.Value, error) {
	isReady := func(v value.Value) bool { return v.IsPlain() && v.IsWhollyKnown() }
	if isReady(named) && !slices.ContainsFunc(args, func(v value.Value) bool { return !isReady(v) }) {
		return args, named, nil
	} else if f.open {
		return args, named, Check(args...)
	} else if f.lazy {
		return args, named, Check(slices.Concat(args, named.Values())...)
	}
	all, err := Data(value.List(value.List(args...), named))
	if err != nil {
		return nil, named, err
	}
	return all.Items()[0].Items(), all.Items()[1], nil
}

func (f *Function) bind(args []value.Value, named value.Value) (*Args, error) {
	wrongCount := func() error {
		return fmt.Errorf("it takes (%s), but got %d arguments", strings.ReplaceAll(f.signature, " ", ", "), len(args)+named.Len())
	}
	if len(args) > f.positional && !f.rest {
		return nil, wrongCount()
	}
	count := min(len(args), f.positional)
	a := &Args{names: f.names, values: args[:count], given: 1<<count - 1, Rest: args[count:]}
	if named.Len() > 0 {
		a.values = append(slices.Clone(a.values), make([]value.Value, len(f.names)-count)...)
		var others value.MapBuilder
		for name, v := range named.Entries() {
			switch i := slices.Index(f.names, name.AsString()); {
			case i >= count:
				a.values[i], a.given = v, a.given|1<<i
			case i >= 0:
				return nil, fmt.Errorf("the argument %s is given twice", name.Text())
			case !f.keywords:
				return nil, fmt.Errorf("it has no argument %q", name.Text())
			default:
				others.Put(name, v)
			}
		}
		a.Keywords = others.Value()
	}
	if needed := uint64(1)<<f.required - 1; a.given&needed != needed {
		return nil, wrongCount()
	}
	return a, nil
}
