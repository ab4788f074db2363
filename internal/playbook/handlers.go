package playbook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Notified finds the handlers of a topic as Ansible does: one that has it as its name, and all that listen to it.
// Of two with one name, that of the later list counts, and within a list the first.
func Notified(handlers []*Step, topic string) (found []*Step) {
	var named *Step
	listening := map[string]bool{}
	for end := len(handlers); end > 0; {
		start := end - 1
		for start > 0 && handlers[start].Siblings != nil && handlers[start-1].Siblings == handlers[start].Siblings {
			start--
		}
		for _, handler := range handlers[start:end] {
			if named == nil && !handler.Nameless && handler.isCalled(handler.Name, topic) {
				named = handler
			}
			listens := slices.ContainsFunc(handler.Listen, func(name string) bool { return handler.isCalled(name, topic) })
			if listens && (handler.Nameless || !listening[handler.Name]) {
				listening[handler.Name], found = true, append(found, handler)
			}
		}
		end = start
	}
	if named != nil && !slices.Contains(found, named) {
		found = append(found, named)
	}
	return found
}

// isCalled reports whether a topic is one of the handler's names, with or without that of its role before it.
func (s *Step) isCalled(name, topic string) bool {
	prefix, ok := strings.CutSuffix(topic, name)
	return ok && (prefix == "" || s.Role != nil && (prefix == s.Role.Name+" : " || prefix == s.Role.ShortName()+" : "))
}

// ShortName is the name without that of the role's collection.
func (r *Role) ShortName() string {
	if short := r.Magic["role_name"]; short != nil {
		return short.Value.AsString()
	}
	return r.Name
}

// IsSameHandler reports whether two handlers are one, or copies that two calls of a role in YAML have brought.
func IsSameHandler(a, b *Step) bool {
	return a == b || a.Ansible && b.Ansible && a.Name == b.Name && a.RoleName() == b.RoleName() && a.Twin == b.Twin
}

// UnknownHandler is the problem of a notification that no handler answers.
func UnknownHandler(handlers []*Step, topic string, where source.Position) *source.Problem {
	var known []string
	for _, handler := range handlers {
		known = append(append(known, handler.Name), handler.Listen...)
	}
	return source.Errorf(where, fmt.Sprintf("Unknown handler %q", topic), "%s",
		cmp.Or(source.SuggestOrList(topic, known), "This play has no handler."))
}
