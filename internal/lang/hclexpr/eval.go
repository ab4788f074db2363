package hclexpr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// node is one part of an expression. Its errors have their positions.
type node interface {
	eval(frame) (value.Value, error)
}

// frame is the scope, with the names that the for expressions around a node have bound.
type frame struct {
	value.Scope
	bound *binding
}

type binding struct {
	name  string
	to    value.Value
	outer *binding
}

func (f frame) bind(name string, to value.Value) frame {
	return frame{f.Scope, &binding{name, to, f.bound}}
}

type expression struct {
	root     node
	where    source.Position
	mentions []string
}

func (e *expression) Mentions() []string     { return e.mentions }
func (e *expression) Where() source.Position { return e.where }

func (e *expression) Eval(scope value.Scope) (value.Value, error) {
	v, err := e.root.eval(frame{Scope: scope})
	if err != nil {
		// Without Unique, one mistake would double with each variable that uses the last one twice.
		return value.Null(), source.At(e.where, err).Unique()
	}
	return v, nil
}

func failAt(where source.Position, err error) (value.Value, error) {
	return value.Null(), source.At(where, err)
}

type literal struct{ value.Value }

func (l literal) eval(frame) (value.Value, error) { return l.Value, nil }

// invalid is a mistake that counts only where it is evaluated.
type invalid struct{ err error }

func (i invalid) eval(frame) (value.Value, error) { return value.Null(), i.err }

type name struct {
	name   string
	locals value.Vars
	// For a name that turns out to be no variable: within is the string that has it as ${name}, and isValue says that it stands alone.
	within  []byte
	isValue bool
}

func (n *name) eval(f frame) (value.Value, error) {
	for b := f.bound; b != nil; b = b.outer {
		if b.name == n.name {
			return b.to, nil
		}
	}
	if n.name == value.LocalsName && len(n.locals) > 0 {
		return value.Locals(n.locals, f.Scope), nil
	}
	v, err := f.Variable(n.name)
	if undefined, ok := err.(*value.Undefined); ok && undefined.Variable == n.name { //nolint:errorlint // A wrapped one has its place already.
		return v, n.advise(undefined)
	}
	return v, err
}

type step struct {
	key node
	// of is how the value that the step starts from was written.
	of string
}

type path struct {
	start node
	steps []step
	where source.Position
}

func (p *path) eval(f frame) (value.Value, error) {
	v, err := p.start.eval(f)
	for i := 0; i < len(p.steps) && err == nil; i++ {
		var key value.Value
		key, err = p.steps[i].key.eval(f)
		if err == nil {
			v, err = v.Step(key, p.steps[i].of)
		}
	}
	if err != nil {
		return failAt(p.where, err)
	}
	return v.Force(), nil
}

// tuple reports the mistakes of all its items at once.
type tuple []node

func (t tuple) items(f frame) ([]value.Value, error) {
	items := make([]value.Value, len(t))
	var errs []error
	for i, item := range t {
		var err error
		items[i], err = item.eval(f)
		if err != nil {
			errs = append(errs, err)
		}
	}
	return items, errors.Join(errs...)
}

func (t tuple) eval(f frame) (value.Value, error) {
	items, err := t.items(f)
	return value.List(items...), err
}

type object struct {
	// parts holds keys and values in turn.
	parts tuple
	where source.Position
}

func (o *object) eval(f frame) (value.Value, error) {
	parts, err := o.parts.items(f)
	if err != nil {
		return value.Null(), err
	}
	var entries value.MapBuilder
	for i := 0; i < len(parts); i += 2 {
		key, err := mapKey(parts[i])
		if err != nil {
			return failAt(o.where, err)
		}
		if !key.IsKnown() {
			return key, nil
		}
		entries.Put(key, parts[i+1])
	}
	return entries.Value(), nil
}

func mapKey(key value.Value) (value.Value, error) {
	if !key.IsKnown() {
		return key, nil
	}
	if !key.IsScalar() {
		return key, fmt.Errorf("a key must be a string, not %s", key.Describe())
	}
	return key.Like(value.String(key.Text())), nil
}

// text joins the parts of a string, after measuring them.
type text struct {
	parts node
	where source.Position
}

func (t *text) eval(f frame) (value.Value, error) {
	parts, err := t.parts.eval(f)
	if err != nil {
		return value.Null(), err
	}
	var joined strings.Builder
	for _, part := range parts.Items() {
		if part.IsKnown() && !part.IsScalar() {
			return failAt(t.where, source.Errorf(t.where, "Invalid template interpolation value",
				"A string cannot hold %s. Guard a null with defined(), and print a list or a map with join() or jsonencode().", part.Describe()))
		}
		piece := part.Text()
		if joined.Len()+len(piece) > value.MaxSize {
			return failAt(t.where, value.ErrTooLarge)
		}
		joined.WriteString(piece)
	}
	if !parts.IsWhollyKnown() {
		return value.Unknown(), nil
	}
	return f.Derive(value.String(joined.String()), parts), nil
}
