package python

import (
	"errors"

	"github.com/runner/runner/internal/value"
)

// Definitions is a scope, or a lazy map of a host's variables, that can evaluate a variable one entry at a time.
type Definitions interface {
	// Definition returns how a variable is written, or nil if its parts cannot be evaluated one by one.
	Definition(name string) *value.Node
	Resolve(name string, definition *value.Node) (value.Value, error)
}

// UsableParts returns a variable that failed with cause, with a failure in place of each entry that does.
func UsableParts(from Definitions, name string, cause error) value.Value {
	if value.IsUnset(cause, name) || errors.Is(cause, value.ErrCycle) || errors.Is(cause, value.ErrTooLarge) {
		return Fail(cause)
	}
	definition := from.Definition(name)
	if definition == nil || len(definition.Items) == 0 {
		return Fail(cause)
	}
	v, _ := definition.Build(func(leaf *value.Node) (value.Value, error) {
		v, err := from.Resolve("an entry of "+name, leaf)
		if err != nil {
			v = Fail(err)
		}
		return v, nil
	})
	return v
}
