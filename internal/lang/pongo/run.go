package pongo

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/flosch/pongo2/v6"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type pongoRun struct {
	*pongoTemplate
	scope   value.Scope
	unknown bool
	err     error
	meter
	secrets
}

func (t *pongoTemplate) run(scope value.Scope) ([]byte, error) {
	r := &pongoRun{pongoTemplate: t, scope: scope}
	context := pongo2.Context{
		"_get": r.bind(r.get), "_call": r.bind(r.call), "_filter": r.bind(r.filter),
		"_try": r.bind(func(s site, args []*pongo2.Value) (value.Value, error) {
			v, err := r.get(s, args)
			if value.IsUndefined(err) {
				return value.Null(), nil
			}
			return v, err
		}),
		"_defined": r.simple(func(args []value.Value) (value.Value, error) { return value.Bool(!args[0].IsNull()), nil }),
		"_list":    r.simple(func(args []value.Value) (value.Value, error) { return value.List(args...), nil }),
		"_out":     r.simple(r.out), "_items": r.looping(items), "_pairs": r.looping(pairs),
		"_enter": r.simple(func([]value.Value) (value.Value, error) { return value.Bool(true), r.enter() }),
		"_leave": func(_, result *pongo2.Value) *pongo2.Value {
			r.leave()
			return result
		},
		"_plain": r.bind(func(_ site, args []*pongo2.Value) (value.Value, error) {
			return value.String(""), r.print(args[0].Integer())
		}),
		"_default": r.simple(func(args []value.Value) (value.Value, error) {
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
	if len(r.printed) > 0 {
		scope.Derive(value.String(string(out.Bytes())), r.printed...)
	}
	return out.Bytes(), source.At(source.Line(t.name, 0), cmp.Or(out.Err(), err)).Err()
}

type pongoFunc = func(int, ...*pongo2.Value) (*pongo2.Value, error)

func (r *pongoRun) bind(body func(site, []*pongo2.Value) (value.Value, error)) pongoFunc {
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
				r.err = value.Uncertain{Err: r.err}
			}
			return nil, err
		}
		v = v.Force()
		if !v.IsWhollyKnown() {
			r.unknown = true
			return pongo2.AsSafeValue(pongoUnknown("")), nil
		}
		return pongo2.AsSafeValue(r.toPongo(v)), nil
	}
}

func (r *pongoRun) simple(body func([]value.Value) (value.Value, error)) pongoFunc {
	return r.bind(func(_ site, args []*pongo2.Value) (value.Value, error) {
		values := r.fromPongoAll(args)
		if !value.List(values...).IsWhollyKnown() {
			return value.Unknown(), nil
		}
		return body(values)
	})
}

// get follows a path. Its root is nil unless the template itself has bound the name.
func (r *pongoRun) get(s site, args []*pongo2.Value) (v value.Value, err error) {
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
			root = inner
			name = name + "." + keys[0].String()
		}
		v = r.fromPongo(root)
	}
	for _, key := range keys {
		if err == nil {
			v, err = v.Step(r.fromPongo(key), name)
			name += "." + key.String()
		}
	}
	return v, err
}

func (r *pongoRun) call(s site, args []*pongo2.Value) (value.Value, error) {
	return funcs.Call(r.scope, s.name, r.fromPongoAll(args))
}

func (r *pongoRun) filter(s site, args []*pongo2.Value) (value.Value, error) {
	inputs := value.List(r.fromPongoAll(args)...)
	if !inputs.IsWhollyKnown() {
		return value.Unknown(), nil
	}
	v, err := r.applyFilter(s, append(args, pongo2.AsValue(nil)))
	return r.scope.Derive(v, inputs.Items()...), err
}

func (r *pongoRun) applyFilter(s site, args []*pongo2.Value) (value.Value, error) {
	if s.name == "join" {
		list, err := items([]value.Value{r.fromPongo(args[0])})
		return value.String(strings.Join(list.Texts(), args[1].String())), err
	}
	result, failure := pongo2.ApplyFilter(s.name, args[0], args[1])
	if failure != nil {
		return value.Null(), fmt.Errorf("%s(): %w", s.name, failure.OrigError)
	}
	return fromPongo(result), nil
}

func (r *pongoRun) out(args []value.Value) (value.Value, error) {
	if args[0].IsNull() {
		return value.Null(), errors.New("this value is null. Guard it with defined(), give it a default, or print it with |json")
	}
	text := args[0].Text()
	if args[0].HasSecret() {
		r.printed = append(r.printed, args[0])
	}
	return value.String(text), r.print(len(text))
}

func (r *pongoRun) looping(over func([]value.Value) (value.Value, error)) pongoFunc {
	listed := r.simple(func(args []value.Value) (value.Value, error) {
		v, err := over(args)
		if err != nil {
			return v, err
		}
		return v, r.loop(v.Len())
	})
	return func(number int, args ...*pongo2.Value) (*pongo2.Value, error) {
		v, err := listed(number, args...)
		if err == nil && v.IsString() {
			// It is unknown, which to the library is a text, and it cannot sort one.
			return pongo2.AsValue([]string{}), nil
		}
		return v, err
	}
}

func items(args []value.Value) (value.Value, error) {
	switch v := args[0]; {
	case v.IsNull():
		return value.List(), nil
	case v.IsMap():
		return value.Strings(slices.Sorted(maps.Keys(v.Fields()))), nil
	case v.IsList():
		return v, nil
	}
	return value.Null(), fmt.Errorf("a list or a map is needed, not %s", args[0].Describe())
}

func pairs(args []value.Value) (value.Value, error) {
	if v := args[0]; !v.IsNull() && !v.IsMap() {
		return value.Null(), fmt.Errorf("a loop with two names needs a map, not %s", v.Describe())
	}
	return value.Object(args[0].Fields()), nil
}
