package inventory

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *loader) ask(name string, args ...string) *value.Node {
	const shown = 2000
	stderr := source.Buffer{Limit: source.MaxSize}
	out, err := source.RunProgram(l.ctx, &stderr, l.file, args...)
	if err != nil {
		said := bytes.TrimSpace(stderr.Bytes())
		l.fail(name, 0, fmt.Errorf("the inventory program failed: %w. %s", err, said[max(0, len(said)-shown):]))
		return &value.Node{Form: value.MapForm}
	}
	node, problems := value.ParseYAML(name+" "+strings.Join(args, " "), source.Normalize(out))
	l.problems = append(l.problems, problems...)
	if problems.Err() == nil && node.Form != value.MapForm {
		l.fail(name, 0, fmt.Errorf("the inventory program did not print a JSON object for %s", args[0]))
	}
	return node
}

func (l *loader) program(name string) {
	listing := l.ask(name, "--list")
	l.listing(listing)
	if listing.Child("_meta").Child("hostvars") != nil {
		return
	}
	for _, g := range l.groupOrder {
		for _, h := range l.groups[g].hosts {
			isFirstMention := l.hosts[h].file == l.file && l.hosts[h].groups[0] == g
			if isFirstMention && !l.pastLimit(name, 0) {
				l.place(h, g, l.file, l.ask(name, "--host", h).Vars())
			}
		}
	}
}

// listing reads what an inventory program, or ansible-inventory, prints for --list.
func (l *loader) listing(root *value.Node) {
	hostVars := value.Vars{}
	if meta := root.Child("_meta").Child("hostvars"); meta != nil {
		hostVars = meta.Vars()
	}
	for i, name := range root.KeyNames() {
		if name == "_meta" {
			continue
		}
		l.listedGroup(name, root.Items[i], hostVars)
		if l.pastLimitAt(root.Items[i]) {
			return
		}
	}
}

func (l *loader) listedGroup(name string, node *value.Node, hostVars value.Vars) {
	l.group(name)
	hosts := node.Child("hosts")
	if node.Form == value.ListForm {
		hosts = node
	}
	for _, h := range listedNames(hosts) {
		var vars value.Vars
		if own := hostVars[h]; own != nil {
			vars = own.Vars()
		}
		l.place(h, name, l.file, vars)
		if l.pastLimitAt(node) {
			return
		}
	}
	if vars := node.Child("vars"); l.isMap(vars, "vars") {
		for i, key := range vars.KeyNames() {
			l.failAt(vars, l.setGroupVar(name, key, vars.Items[i]))
		}
	}
	for _, child := range listedNames(node.Child("children")) {
		l.failAt(node, l.nest(name, child))
	}
}

// listedNames takes the items of a list, or the keys of a map.
func listedNames(node *value.Node) (names []string) {
	if node == nil {
		return nil
	}
	if node.Form == value.MapForm {
		return node.KeyNames()
	}
	for _, item := range node.Items {
		names = append(names, item.Raw().Text())
	}
	return names
}
