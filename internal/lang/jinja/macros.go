package jinja

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// macro is a macro and the names that it was defined among.
type macro struct {
	*syntax.Macro
	run      *run
	template *template
	frame    *frame
}

func (r *run) macro(s *syntax.Macro, f *frame) value.Value {
	return value.Wrap(&macro{s, r, r.template, f})
}

func (m *macro) TypeName() string { return "the macro " + m.Name }

func (m *macro) call(at syntax.At, args []value.Value, named value.Value) (result value.Value) {
	r, f := m.run, m.frame.child()
	r.nested(at, m.template, func() {
		if err := m.bind(f, args, named.Edit()); err != nil {
			result = python.Fail(err)
		} else {
			result = r.capture(m.Body, f)
		}
	})
	return r.deferred(at, r.caught(result), nil)
}

func (m *macro) bind(f *frame, args []value.Value, named *value.MapBuilder) error {
	take := func(name string) (value.Value, bool) {
		defer named.Delete(value.String(name))
		return named.Get(value.String(name))
	}
	for i, name := range m.Parameters {
		if i < len(args) {
			f.set(name, args[i])
		} else if v, ok := take(name); ok {
			f.set(name, v)
		} else if m.Defaults[i] != nil {
			f.set(name, m.run.eval(m.Defaults[i], f))
		} else {
			f.set(name, undefined("the argument %s of the macro %s was not given", name, m.Name))
		}
	}
	if m.Caller && !slices.Contains(m.Parameters, "caller") {
		caller, ok := take("caller")
		if !ok {
			caller = undefined("the macro %s has no caller, as it was not used with the tag call", m.Name)
		}
		f.set("caller", caller)
	}
	if extra := args[min(len(args), len(m.Parameters)):]; m.Varargs {
		f.set("varargs", value.Tuple.Of(extra...))
	} else if len(extra) > 0 {
		return fmt.Errorf("the macro %s takes at most %d arguments", m.Name, len(m.Parameters))
	}
	if extra := named.Value(); m.Kwargs {
		f.set("kwargs", extra)
	} else if extra.Len() > 0 {
		return fmt.Errorf("the macro %s has no argument %s, or is given it twice", m.Name, extra.Keys()[0].Text())
	}
	return nil
}
