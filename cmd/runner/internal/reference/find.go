package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Explain describes all that has a name: "file" is a module, a function, a test and a lookup.
func (l *Library) Explain(name string) (string, error) {
	entries, err := l.find(name)
	var texts []string
	for _, entry := range entries {
		texts = append(texts, entry.Text())
	}
	return strings.Join(texts, "\n"), err
}

func (l *Library) find(name string) (found []Entry, err error) {
	if entry, err := l.Entry(name); err == nil {
		found = append(found, entry)
	}
	name = name[strings.LastIndexByte(name, '.')+1:]
	known := l.Names()
	add := func(heading string, items []Item, prefix string) {
		for _, item := range items {
			known = append(known, item.Name)
			if item.Name == name || item.Name == prefix+name {
				found = append(found, Entry{Name: heading, Items: []Item{item}})
			}
		}
	}
	for _, role := range append([]string{common}, l.Roles()...) {
		entry, _ := l.roleNamed(role)
		owner := "the role " + role
		if role == common {
			owner = "all roles"
		}
		add("A variable of "+owner+":", entry.Items, "")
	}
	for _, t := range topics() {
		prefix := ""
		if t.name == "facts" {
			prefix = "ansible_"
		}
		add(t.one+":", t.items(), prefix)
	}
	if found == nil {
		return nil, fmt.Errorf("there is no module, role, variable, function, fact or keyword %q. %s", name,
			cmp.Or(source.Suggest(name, known), "runner doc lists them"))
	}
	return found, nil
}

// Names lists what has an entry of its own.
func (l *Library) Names() []string {
	return slices.Concat(l.Modules(), l.Roles(), []string{common}, topicNames())
}
