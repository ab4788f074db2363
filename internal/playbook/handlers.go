package playbook

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Notified finds the handlers of a topic as Ansible does: one that has it as its name, and all that listen to it.
// Of two with one name, that of the later list wins, and within a list the first.
func Notified(handlers []*Step, topic string) (found []*Step) {
	var named *Step
	listening := map[string]bool{}
	for handler := range byPrecedence(handlers) {
		if named == nil && !handler.Nameless && handler.isCalled(handler.Name, topic) {
			named = handler
		}
		listens := slices.ContainsFunc(handler.Listen, func(name string) bool { return handler.isCalled(name, topic) })
		if listens && (handler.Nameless || !listening[handler.Name]) {
			listening[handler.Name] = true
			found = append(found, handler)
		}
	}
	if named != nil && !slices.Contains(found, named) {
		found = append(found, named)
	}
	return found
}

// byPrecedence yields the lists of handlers from the last to the first, and each list in its own order.
func byPrecedence(handlers []*Step) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for end := len(handlers); end > 0; {
			start := end - 1
			for start > 0 && areSiblings(handlers[start-1], handlers[start]) {
				start--
			}
			for _, handler := range handlers[start:end] {
				if !yield(handler) {
					return
				}
			}
			end = start
		}
	}
}

func areSiblings(a, b *Step) bool { return a.Siblings != nil && a.Siblings == b.Siblings }

// isCalled reports whether a topic is one of the handler's names, with or without that of its role before it.
func (s *Step) isCalled(name, topic string) bool {
	prefix, ok := strings.CutSuffix(topic, name)
	return ok && (prefix == "" || s.Role != nil && (prefix == s.Role.Name+" : " || prefix == s.Role.ShortName()+" : "))
}

// IsSameHandler reports whether two handlers are one, or copies that two calls of a role in YAML have brought.
func IsSameHandler(a, b *Step) bool {
	if !a.Dialect.Handlers.ByName || !b.Dialect.Handlers.ByName {
		return a == b
	}
	return a.Name == b.Name && a.RoleName() == b.RoleName() && a.Twin == b.Twin
}

// UnknownHandler is the problem of a notification that no handler answers.
func UnknownHandler(handlers []*Step, topic string, where source.Position) *source.Problem {
	var known []string
	for _, handler := range handlers {
		known = append(append(known, handler.Name), handler.Listen...)
	}
	hint := "This play has no handler."
	if len(handlers) > 0 {
		hint = cmp.Or(source.SuggestOrList(topic, known), "No handler of this play has that name, or listens to it.")
	}
	return source.Errorf(where, fmt.Sprintf("Unknown handler %q", topic), "%s", hint)
}
