package jinja

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// output collects what a template, a macro or a block prints. If that is one thing alone, it keeps its type.
type output struct {
	pieces  int
	first   value.Value
	firstAt syntax.At
	text    []byte
	unknown bool
	secrets []secretPiece
}

type secretPiece struct {
	value.Value
	start int
}

func (r *run) print(out *output, at syntax.At, v value.Value) {
	counts := true
	if v.IsNull() {
		v, counts = r.printedNull()
	}
	if r.err != nil || !counts {
		return
	}
	if failure := python.FailureOf(v); failure != nil {
		r.fail(at, failure)
		return
	}
	if module, ok := v.AsOpaque().(*module); ok {
		r.print(out, at, module.body)
		return
	}
	if r.template.isSecret && strings.TrimSpace(v.Text()) != "" {
		v = r.scope.Derive(v, value.String(r.template.Source).MarkSecret()).MarkSecret()
	}
	out.pieces++
	switch out.pieces {
	case 1:
		out.first, out.firstAt = v, at
		return
	case 2:
		r.write(out, out.firstAt, out.first)
	}
	r.write(out, at, v)
}

func (r *run) write(out *output, at syntax.At, v value.Value) {
	if r.dialect.IsOlder() {
		// A secret in a lazy map shows only once that is computed.
		v = forced(v)
	}
	text, err := v.AsString(), error(nil)
	if !python.IsText(v) && !python.IsOmit(v) {
		if v.Kind() != value.OpaqueKind && r.dialect == Current {
			v, err = asData(v)
		}
		if err == nil {
			text, err = python.Str(v)
		}
	}
	if err != nil {
		out.unknown = !r.fail(at, err).IsKnown()
	}
	r.printed += len(text)
	if r.printed > value.MaxSize {
		r.exceed(at, "the template's output is over the limit of %d MiB", value.MaxSize>>20)
		return
	}
	if v.HasSecret() {
		out.secrets = append(out.secrets, secretPiece{r.scope.Derive(value.String(text), v).MarkSecret(), len(out.text)})
	}
	out.text = append(out.text, text...)
}

// result is none for no output, and the thing itself for one.
func (r *run) result(out *output) value.Value {
	switch {
	case out.unknown:
		return value.Unknown()
	case out.pieces < 2:
		return out.first
	case out.secrets == nil:
		return value.String(string(out.text))
	}
	return r.secretText(string(out.text), out.secrets)
}

// secretText marks a text that has secrets in it. A piece may be too short to be searched for, such as one character of a password.
// So each line is derived from its own pieces, and becomes a secret itself if they cannot be found in it.
func (r *run) secretText(text string, pieces []secretPiece) value.Value {
	var lines []value.Value
	for len(pieces) > 0 {
		start, end := strings.LastIndexByte(text[:pieces[0].start], '\n')+1, 0
		var inputs []value.Value
		for ; len(pieces) > 0 && (inputs == nil || pieces[0].start <= end); pieces = pieces[1:] {
			if from := pieces[0].start + len(pieces[0].AsString()); from >= end {
				rest, _, _ := strings.Cut(text[from:], "\n")
				end = from + len(rest)
			}
			inputs = append(inputs, pieces[0].Value)
		}
		lines = append(lines, r.scope.Derive(value.String(text[start:end]), inputs...).MarkSecret())
	}
	return r.scope.Derive(value.String(text), lines...).MarkSecret()
}

// capture returns what a body prints, or the failure that stopped it.
func (r *run) capture(body []syntax.Statement, f *frame) value.Value {
	var out output
	r.execute(body, f, &out)
	return r.caught(r.outcome(&out))
}

// render evaluates a whole template. Its text ends with at least as many newlines as the source does.
func (r *run) render(t *template, f *frame) value.Value {
	outer := r.template
	r.template, r.root = t, cmp.Or(r.root, t)
	var out output
	r.page(t, f, &out)
	result := r.outcome(&out)
	if text := result.AsString(); python.IsText(result) {
		if lacking := t.Newlines - (len(text) - len(strings.TrimRight(text, "\n"))); lacking > 0 {
			result = result.Like(value.String(text + strings.Repeat(r.finalNewline(t), lacking)))
		}
	}
	r.template = cmp.Or(outer, t)
	return result
}

// asData leaves Python behind: tuples become lists, lazy maps are computed, and omit drops out.
func asData(v value.Value) (value.Value, error) {
	v, err := asDataWithTuples(v)
	return v.WithoutTuples(), err
}

func asDataWithTuples(v value.Value) (value.Value, error) {
	switch {
	case v.IsData():
		return v, nil
	case v.Kind() == value.LazyKind:
		return asDataWithTuples(v.Force())
	case v.Kind() == value.OpaqueKind:
		return v, cmp.Or(python.Check(v), fmt.Errorf("%s is not a value that can be printed or kept", v.Describe()))
	}
	var items []value.Value
	var entries value.MapBuilder
	for i, item := range slices.Concat(v.Items(), v.Values()) {
		if python.IsOmit(item) {
			continue
		}
		item, err := asDataWithTuples(item)
		if err != nil {
			return v, err
		}
		if v.IsList() {
			items = append(items, item)
		} else {
			entries.Put(v.Keys()[i], item)
		}
	}
	switch {
	case python.IsTuple(v):
		return v.Flavor().Of(items...), nil
	case v.IsList():
		return value.List(items...), nil
	}
	return entries.Value(), nil
}
