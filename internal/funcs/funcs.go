// Package funcs is the one table of functions that HCL, pongo2 and Jinja share.
// They are pure; those that need a scope are added by package expr.
package funcs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/runner/runner/internal/value"
)

// Func is a function as the three languages call it. Only Jinja passes named arguments.
type Func func(args []cty.Value, named map[string]cty.Value) (cty.Value, error)

// Table returns every pure function by name.
func Table() map[string]Func {
	table := map[string]Func{}
	for _, part := range []map[string]Func{terraform(), collections(), texts(), encodings(), networks()} {
		maps.Copy(table, part)
	}
	return table
}

// wrap calls a cty function, converting the arguments as HCL would.
func wrap(fn function.Function) Func {
	return func(args []cty.Value, named map[string]cty.Value) (cty.Value, error) {
		params, rest := fn.Params(), fn.VarParam()
		if len(named) > 0 || len(args) < len(params) || rest == nil && len(args) > len(params) {
			return cty.NilVal, fmt.Errorf("it takes %d arguments, not %d", len(params), len(args)+len(named))
		}
		converted := make([]cty.Value, len(args))
		for i, arg := range args {
			param := rest
			if i < len(params) {
				param = &params[i]
			}
			var err error
			if converted[i], err = convert.Convert(arg, param.Type); err != nil {
				return cty.NilVal, fmt.Errorf("argument %d: %w", i+1, err)
			}
		}
		return fn.Call(converted)
	}
}

// Args is the arguments of one call. A getter that meets the wrong type ends the call with an error.
type Args struct {
	names  []string
	values []cty.Value
	// rest is what a final "name..." parameter took.
	rest []cty.Value
}

type argError struct{ error }

// Define makes a function from a signature such as "text pattern flags? more... keyword=".
// A name with "?" is optional, and one with "=" can only be passed by name.
// A call with an unknown argument has an unknown result.
func Define(signature string, body func(Args) (cty.Value, error)) Func {
	var names []string
	required := 0
	positional := 0
	variadic := false
	for word := range strings.FieldsSeq(signature) {
		switch {
		case strings.HasSuffix(word, "..."):
			variadic = true
			continue
		case strings.HasSuffix(word, "?"):
			positional++
		case !strings.HasSuffix(word, "="):
			required, positional = required+1, positional+1
		}
		names = append(names, strings.TrimRight(word, "?="))
	}
	return func(args []cty.Value, named map[string]cty.Value) (result cty.Value, err error) {
		if len(args)+len(named) < required || !variadic && len(args) > positional {
			return cty.NilVal, fmt.Errorf("it takes (%s), but got %d arguments", strings.ReplaceAll(signature, " ", ", "), len(args))
		}
		a := Args{names: names, values: slices.Repeat([]cty.Value{value.Null()}, len(names))}
		a.rest = args[copy(a.values[:positional], args):]
		for name, v := range named {
			i := slices.Index(names, name)
			if i < 0 {
				return cty.NilVal, fmt.Errorf("it has no argument %q", name)
			}
			a.values[i] = v
		}
		if slices.ContainsFunc(args, func(v cty.Value) bool { return !v.IsWhollyKnown() }) {
			return cty.DynamicVal, nil
		}
		defer func() {
			if r := recover(); r != nil {
				failed, ok := r.(argError)
				if !ok {
					panic(r)
				}
				err = failed.error
			}
		}()
		return body(a)
	}
}

// Value returns an argument as it is; null when it was left out.
func (a Args) Value(name string) cty.Value { return a.values[slices.Index(a.names, name)] }

// Has reports whether an optional argument was given.
func (a Args) Has(name string) bool { return !a.Value(name).IsNull() }

func (a Args) need(ok bool, name, kind string) {
	if !ok {
		panic(argError{fmt.Errorf("%s must be %s, not %s", name, kind, value.Kind(a.Value(name)))})
	}
}

// Text returns a scalar argument as text.
func (a Args) Text(name string) string {
	v := a.Value(name)
	a.need(!v.IsNull() && v.Type().IsPrimitiveType(), name, "a string")
	return value.Text(v)
}

// TextOr is Text with a default.
func (a Args) TextOr(name, fallback string) string {
	if !a.Has(name) {
		return fallback
	}
	return a.Text(name)
}

// IntOr returns a whole number, with a default.
func (a Args) IntOr(name string, fallback int) int {
	if !a.Has(name) {
		return fallback
	}
	n, err := value.Whole(a.Value(name))
	a.need(err == nil, name, "a whole number")
	return n
}

// Flag returns a boolean that defaults to false.
func (a Args) Flag(name string) bool {
	yes, _ := value.Bool(a.Value(name))
	return yes
}

// List returns a list's items.
func (a Args) List(name string) []cty.Value {
	v := a.Value(name)
	a.need(value.IsList(v), name, "a list")
	return v.AsValueSlice()
}

// Map returns a map's entries.
func (a Args) Map(name string) map[string]cty.Value {
	v := a.Value(name)
	a.need(value.IsMap(v), name, "a map")
	return value.Fields(v)
}

func onText(change func(string) string) Func {
	return Define("text", func(a Args) (cty.Value, error) { return cty.StringVal(change(a.Text("text"))), nil })
}
