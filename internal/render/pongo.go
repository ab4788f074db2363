package render

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/flosch/pongo2/v6"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type pongoTemplate struct {
	name   string
	parsed *pongo2.Template
	sites  []site
}

// pongoLoader hands pongo2 rewritten text, and only from the template folders.
type pongoLoader struct {
	files     *source.Files
	dirs      []string
	template  *pongoTemplate
	rewritten map[string]rewritten
	chain     []string
	err       error
}

type rewritten struct {
	file, text string
	marks      []mark
}

func (l *pongoLoader) Abs(_, name string) string { return name }

func (l *pongoLoader) Get(name string) (io.Reader, error) {
	text, err := l.load(name)
	if err != nil && l.err == nil {
		l.err = err
	}
	return strings.NewReader(text), err
}

func (l *pongoLoader) load(name string) (string, error) {
	if l.chain = append(l.chain, path.Base(name)); len(l.chain) > maxIncludes {
		return "", tooManyIncludes(l.chain)
	}
	if known, ok := l.rewritten[name]; ok {
		return known.text, nil
	}
	file := name
	if len(l.chain) > 1 {
		var err error
		if file, err = findInclude(l.files, l.dirs, name); err != nil {
			return "", err
		}
	}
	text, err := l.files.Text(file)
	if err != nil {
		return "", err
	}
	out, marks, err := (&pongoRewriter{template: l.template, file: file}).rewrite(string(text))
	l.rewritten[name] = rewritten{file, out, marks}
	return out, err
}

func findInclude(files *source.Files, dirs []string, name string) (string, error) {
	if clean := path.Clean(name); path.IsAbs(clean) || strings.HasPrefix(clean, "..") || strings.HasPrefix(clean, "~") {
		return "", fmt.Errorf("%q is outside the template folders", name)
	}
	return files.Find(dirs, name)
}

func tooManyIncludes(chain []string) error {
	last := len(chain) - 1
	start := last - 1
	for start > 0 && chain[start] != chain[last] {
		start--
	}
	return fmt.Errorf("more than %d includes. Templates include each other: %s", maxIncludes, strings.Join(chain[start:], " -> "))
}

func (r *Renderer) pongoFile(name string, dirs []string) (*pongoTemplate, error) {
	return parseOnce(r, name+"\x00"+strings.Join(dirs, "\x00"), func() (*pongoTemplate, error) {
		template := &pongoTemplate{name: name}
		loader := &pongoLoader{files: r.files, dirs: append([]string{source.Dir(name)}, dirs...), template: template, rewritten: map[string]rewritten{}}
		var err error
		template.parsed, err = pongo2.NewSet(name, loader).FromFile(name)
		if loader.err != nil {
			return nil, source.At(source.Line(name, 0), loader.err)
		}
		var failure *pongo2.Error
		if errors.As(err, &failure) {
			in, ok := loader.rewritten[failure.Filename]
			if !ok {
				in = loader.rewritten[name]
			}
			return nil, source.Errorf(source.Line(in.file, in.lineOf(failure)), "Invalid template", "%v", failure.OrigError)
		}
		return template, err
	})
}

func (r rewritten) lineOf(failure *pongo2.Error) int {
	offset, line := failure.Column, 1
	for _, text := range strings.SplitAfter(r.text, "\n")[:min(max(failure.Line-1, 0), strings.Count(r.text, "\n"))] {
		offset += len(text)
	}
	for _, m := range r.marks {
		if m.offset < offset {
			line = m.line
		}
	}
	return line
}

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
		"_out":     r.simple(printed), "_items": r.simple(items), "_pairs": r.simple(pairs),
		"_default": r.simple(func(args []cty.Value) (cty.Value, error) {
			if args[0].IsNull() {
				return args[len(args)-1], nil
			}
			return args[0], nil
		}),
	}
	var out boundedBuffer
	err := t.parsed.ExecuteWriterUnbuffered(context, &out)
	switch {
	case r.err != nil:
		return nil, r.err
	case r.unknown:
		return nil, value.ErrUnknown
	case out.full:
		err = errTooLong
	}
	return out.text.Bytes(), source.At(source.Line(t.name, 0), err).Err()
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
		if v = value.Force(v); !v.IsWhollyKnown() {
			r.unknown = true
			return pongo2.AsSafeValue(pongoUnknown("")), nil
		}
		return pongo2.AsSafeValue(withNulls(value.ToGo(v))), nil
	}
}

// Uncertain wraps an error in a part of a template that the real run may never reach.
type Uncertain struct{ Err error }

func (u Uncertain) Error() string { return u.Err.Error() }

// Unwrap returns a list, so that the problems inside keep their places.
func (u Uncertain) Unwrap() []error { return []error{u.Err} }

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

// CallError names the function that failed, unless the error already has a place of its own.
func CallError(name string, err error) error {
	var placed *source.Problem
	if err == nil || errors.As(err, &placed) {
		return err
	}
	return fmt.Errorf("%s(): %w", name, err)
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

func printed(args []cty.Value) (cty.Value, error) {
	if args[0].IsNull() {
		return cty.NilVal, errors.New("this value is null. Guard it with defined(), give it a default, or print it with |json")
	}
	return cty.StringVal(value.Text(args[0])), nil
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
