package jinja

import (
	"errors"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Ansible evaluates each entry of a list or map only when it is read. A scope evaluates a variable whole, which is
// quicker and nearly always the same. When that fails, python.UsableParts and the functions here make up the difference.

// ownPart returns found, the value of e, unless that ran into a cycle: then e may be one entry of a map that reads another.
func (r *run) ownPart(e syntax.Expr, f *frame, found value.Value) value.Value {
	if failure := python.FailureOf(found); failure == nil || !errors.Is(failure, value.ErrCycle) {
		return found
	}
	definition, name, missing := r.definition(e, f)
	if missing {
		return r.deferred(e.Offset(), undefined("%s is not defined", name), nil)
	}
	if definition == nil {
		return found
	}
	v, err := r.scope.Resolve(name, definition)
	return r.deferred(e.Offset(), v, err)
}

// definition follows a name and its steps through what is written. missing says that the last step is not there.
func (r *run) definition(e syntax.Expr, f *frame) (definition *value.Node, name string, missing bool) {
	var of syntax.Expr
	var key value.Value
	switch e := e.(type) {
	case *syntax.Name:
		if _, isLocal := f.get(e.Name); !isLocal {
			return r.scope.Definition(e.Name), e.Name, false
		}
	case *syntax.Attribute:
		of, key = e.Of, value.String(e.Name)
	case *syntax.Item:
		of, key = e.Of, r.eval(e.Key, f)
	}
	if !key.IsScalar() {
		return nil, "", false
	}
	parent, name, _ := r.definition(of, f)
	definition = parent.Child(key.Text())
	return definition, name + "[" + key.Shown() + "]", definition == nil && parent != nil && parent.Form == value.MapForm
}
