package inventory

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *loader) ask(ctx context.Context, name string, args ...string) *value.Node {
	const shown = 2000
	stderr := source.Buffer{Limit: source.MaxSize}
	out, err := source.RunProgram(ctx, &stderr, l.file, args...)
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

func (l *loader) program(ctx context.Context, name string) {
	listing := l.ask(ctx, name, "--list")
	l.listing(listing)
	if listing.Child("_meta").Child("hostvars") != nil {
		return
	}
	for _, g := range l.groupOrder {
		for _, h := range l.groups[g].hosts {
			if !l.stopped && l.hosts[h].file == l.file && l.hosts[h].groups[0] == g {
				l.place(h, g, l.file, l.ask(ctx, name, "--host", h).Vars())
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
	names := func(node *value.Node) (texts []string) {
		if node != nil && node.Form == value.MapForm {
			return node.KeyNames()
		} else if node != nil {
			for _, item := range node.Items {
				texts = append(texts, item.Raw().Text())
			}
		}
		return texts
	}
	for i, name := range root.KeyNames() {
		if name == "_meta" {
			continue
		}
		node := root.Items[i]
		hosts := node.Child("hosts")
		l.group(name)
		if node.Form == value.ListForm {
			hosts = node
		}
		for _, h := range names(hosts) {
			var vars value.Vars
			if own := hostVars[h]; own != nil {
				vars = own.Vars()
			}
			l.place(h, name, l.file, vars)
			if l.pastLimit(node.Where.File, node.Where.Line) {
				return
			}
		}
		if vars := node.Child("vars"); l.isMap(vars, "vars") {
			for j, key := range vars.KeyNames() {
				l.fail(vars.Where.File, vars.Where.Line, l.setGroupVar(name, key, vars.Items[j]))
			}
		}
		for _, child := range names(node.Child("children")) {
			l.fail(node.Where.File, node.Where.Line, l.nest(name, child))
		}
		if l.pastLimit(node.Where.File, node.Where.Line) {
			return
		}
	}
}
