package value

import (
	"errors"

	"github.com/runner/runner/internal/source"
)

// ErrCycle is the cause of the error of a definition that needs its own value.
var ErrCycle = errors.New("cycle")

// Expression is something to evaluate later, in whichever language it was written.
type Expression interface {
	Eval(Scope) (Value, error)
	Where() source.Position
	// Mentions lists every name that may be that of a variable which it reads.
	Mentions() []string
}

// Func is a function as the languages call it. Only Jinja passes named arguments.
type Func func(args []Value, named map[string]Value) (Value, error)

// Scope is where an expression or a template finds its names.
type Scope interface {
	// Variable returns a variable's value. The error wraps *Undefined when there is none.
	Variable(name string) (Value, error)
	// Function finds a function, which passes the secret mark on by itself.
	Function(name string) (Func, bool)
	// Resolve evaluates a definition that is no variable, once. name is for the error of a cycle.
	Resolve(name string, definition *Node) (Value, error)
	// Derive passes the secret mark on from the inputs of an operation to its result.
	// It costs nothing when no input has a secret.
	Derive(result Value, inputs ...Value) Value
}

// Uncertain wraps an error in a part of an expression or a template that the real run may never reach.
type Uncertain struct{ Err error }

func (u Uncertain) Error() string { return u.Err.Error() }

// Unwrap returns a list, so that the problems inside keep their places.
func (u Uncertain) Unwrap() []error { return []error{u.Err} }
