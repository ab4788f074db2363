package value

import (
	"fmt"
	"maps"
	"slices"

	"github.com/runner/runner/internal/source"
)

// LocalsName is the name under which a role's or a playbook's locals are read.
const LocalsName = "local"

// Locals is the lazy map of some locals blocks, as scope evaluates them.
func Locals(definitions Vars, scope Scope) Value { return LazyMap(locals{definitions, scope}) }

type locals struct {
	definitions Vars
	scope       Scope
}

func (l locals) Keys() []string { return slices.Sorted(maps.Keys(l.definitions)) }

func (l locals) Get(name string) (Value, error) {
	definition := l.definitions[name]
	if definition == nil {
		return Null(), &Undefined{
			Variable: LocalsName + "." + name, Message: fmt.Sprintf("unknown local %q", name),
			Hint: func() string { return source.SuggestOrList(name, l.Keys()) },
		}
	}
	return l.scope.Resolve(LocalsName+"."+name, definition)
}
