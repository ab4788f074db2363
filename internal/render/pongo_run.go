package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flosch/pongo2/v6"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// pongo2 cannot tell nil from a missing name, so these empty, false values stand in.
type (
	pongoNull    string
	pongoUnknown string
)

type pongoRun struct {
	*pongoTemplate
	scope   Scope
	unknown bool
	err     error
	meter
}

func (t *pongoTemplate) run(scope Scope) ([]byte, error) {
	r := &pongoRun{pongoTemplate: t, scope: scope}
	context := pongo2.Context{
		"_get": r.bind(r.get), "_call": r.bind(r.call), "_filter": r.bind(r.filter),
		"_try": r.bind(func(s site, args []*pongo2.Value) (cty.Value, error) {
			v, err := r.get(s, args)
			if value.IsUndefined(err) {
				return value.Null(), nil
			}
			return v, err
		}),
		"_defined": r.simple(func(args []cty.Value) (cty.Value, error) { return cty.BoolVal(!args[0].IsNull()), nil }),
		"_list":    r.simple(func(args []cty.Value) (cty.Value, error) { return cty.TupleVal(args), nil }),
		"_out":     r.simple(r.out), "_items": r.looping(items), "_pairs": r.looping(pairs),
		"_enter": r.simple(func([]cty.Value) (cty.Value, error) { return cty.True, r.enter() }),
		"_leave": func(_, result *pongo2.Value) *pongo2.Value {
			r.leave()
			return result
		},
		"_plain": r.bind(func(_ site, args []*pongo2.Value) (cty.Value, error) {
			return cty.StringVal(""), r.print(args[0].Integer())
		}),
		"_default": r.simple(func(args []cty.Value) (cty.Value, error) {
			if args[0].IsNull() {
				return args[len(args)-1], nil
			}
			return args[0], nil
		}),
	}
	out := source.Buffer{Limit: value.MaxSize}
	err := t.parsed.ExecuteWriterUnbuffered(context, &out)
	switch {
	case r.err != nil:
		return nil, r.err
	case r.unknown:
		return nil, value.ErrUnknown
	}
	return out.Bytes(), source.At(source.Line(t.name, 0), cmp.Or(out.Err(), err)).Err()
}

type pongoFunc = func(int, ...*pongo2.Value) (*pongo2.Value, error)

func (r *pongoRun) bind(body func(site, []*pongo2.Value) (cty.Value, error)) pongoFunc {
	return func(number int, args ...*pongo2.Value) (*pongo2.Value, error) {
		s := r.sites[number]
		v, err := body(s, args)
		var undefined *value.Undefined
		switch {
		case err == nil:
		case r.unknown && (!errors.As(err, &undefined) || undefined.Variable == ""):
			// A guessed branch may fail for no fault of its own; only a missing variable counts there.
			return nil, err
		default:
			r.err = source.At(source.Line(s.file, s.line), err)
			if r.unknown {
				r.err = Uncertain{r.err}
			}
			return nil, err
		}
		v = value.Force(v)
		if !v.IsWhollyKnown() {
			r.unknown = true
			return pongo2.AsSafeValue(pongoUnknown("")), nil
		}
		return pongo2.AsSafeValue(withNulls(value.ToGo(v))), nil
	}
}

func (r *pongoRun) simple(body func([]cty.Value) (cty.Value, error)) pongoFunc {
	return r.bind(func(_ site, args []*pongo2.Value) (cty.Value, error) {
		values := fromPongoAll(args)
		if !cty.TupleVal(values).IsWhollyKnown() {
			return cty.DynamicVal, nil
		}
		return body(values)
	})
}

func withNulls(data any) any {
	switch d := data.(type) {
	case nil:
		return pongoNull("")
	case []any:
		for i, inner := range d {
			d[i] = withNulls(inner)
		}
	case map[string]any:
		for key, inner := range d {
			d[key] = withNulls(inner)
		}
	}
	return data
}

func fromPongo(data any) cty.Value {
	switch d := data.(type) {
	case *pongo2.Value:
		return fromPongo(d.Interface())
	case pongoNull:
		return value.Null()
	case pongoUnknown:
		return cty.DynamicVal
	case []any:
		return cty.TupleVal(fromPongoAll(d))
	case map[string]any:
		fields := make(map[string]cty.Value, len(d))
		for key, inner := range d {
			fields[key] = fromPongo(inner)
		}
		return cty.ObjectVal(fields)
	}
	return value.FromGo(data)
}

func fromPongoAll[T any](items []T) []cty.Value {
	values := make([]cty.Value, len(items))
	for i, item := range items {
		values[i] = fromPongo(item)
	}
	return values
}

// get follows a path. Its root is nil unless the template itself has bound the name.
func (r *pongoRun) get(s site, args []*pongo2.Value) (v cty.Value, err error) {
	name, keys := s.name, args[1:]
	if root := args[0].Interface(); root == nil {
		v, err = r.scope.Variable(name)
	} else {
		for ; len(keys) > 0; keys = keys[1:] {
			fields, _ := root.(map[string]any)
			inner, ok := fields[keys[0].String()]
			if !ok {
				break
			}
			root, name = inner, name+"."+keys[0].String()
		}
		v = fromPongo(root)
	}
	for _, key := range keys {
		if err == nil {
			v, err = value.Step(v, fromPongo(key), name)
			name += "." + key.String()
		}
	}
	return v, err
}

func (r *pongoRun) call(s site, args []*pongo2.Value) (cty.Value, error) {
	fn, ok := r.scope.Function(s.name)
	if !ok {
		return cty.NilVal, fmt.Errorf("unknown function or filter %q", s.name)
	}
	v, err := fn(fromPongoAll(args), nil)
	return v, CallError(s.name, err)
}

func (r *pongoRun) filter(s site, args []*pongo2.Value) (cty.Value, error) {
	if !cty.TupleVal(fromPongoAll(args)).IsWhollyKnown() {
		return cty.DynamicVal, nil
	}
	args = append(args, pongo2.AsValue(nil))
	if s.name == "join" {
		var texts []string
		list, err := items([]cty.Value{fromPongo(args[0])})
		if err != nil {
			return cty.NilVal, err
		}
		for _, item := range list.AsValueSlice() {
			texts = append(texts, value.Text(item))
		}
		return cty.StringVal(strings.Join(texts, args[1].String())), nil
	}
	result, failure := pongo2.ApplyFilter(s.name, args[0], args[1])
	if failure != nil {
		return cty.NilVal, CallError(s.name, failure.OrigError)
	}
	return fromPongo(result), nil
}

func (r *pongoRun) out(args []cty.Value) (cty.Value, error) {
	if args[0].IsNull() {
		return cty.NilVal, errors.New("this value is null. Guard it with defined(), give it a default, or print it with |json")
	}
	text := value.Text(args[0])
	return cty.StringVal(text), r.print(len(text))
}

func (r *pongoRun) looping(over func([]cty.Value) (cty.Value, error)) pongoFunc {
	return r.simple(func(args []cty.Value) (cty.Value, error) {
		v, err := over(args)
		if err != nil {
			return v, err
		}
		return v, r.loop(v.LengthInt())
	})
}

func items(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case v.IsNull():
		return cty.EmptyTupleVal, nil
	case value.IsMap(v):
		return value.Strings(slices.Sorted(maps.Keys(value.Fields(v)))), nil
	case value.IsList(v):
		return v, nil
	}
	return cty.NilVal, fmt.Errorf("a list or a map is needed, not %s", value.Kind(args[0]))
}

func pairs(args []cty.Value) (cty.Value, error) {
	if v := args[0]; !v.IsNull() && !value.IsMap(v) {
		return cty.NilVal, fmt.Errorf("a loop with two names needs a map, not %s", value.Kind(v))
	}
	return cty.ObjectVal(value.Fields(args[0])), nil
}
