package plugins

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Parse implements inventory.Plugins.
func (p *Python) Parse(ctx context.Context, from inventory.PluginSource, known inventory.Listing) (inventory.Listing, error) {
	if p.isForbidden() {
		return inventory.Listing{}, fmt.Errorf("an editor does not run the inventory plug-in %s", from.Plugin)
	}
	if _, err := p.Content.Core(); err != nil {
		return inventory.Listing{}, fmt.Errorf("the inventory plug-in %s is written in Python, and %w", from.Plugin, err)
	}
	if from.PlaybookDir != "" {
		p.AddPlaybookDir(from.PlaybookDir)
	}
	found, err := p.installed(content.Inventory, from.Plugin)
	if err != nil {
		return inventory.Listing{}, err
	}
	if found == nil {
		return inventory.Listing{}, fmt.Errorf("there is no inventory plug-in %q", from.Plugin)
	}
	p.used.Store(true)
	listed, err := (&call{plugin: found}).run(ctx, map[string]value.Value{
		"file": value.String(from.File), "sources": value.Strings(from.Earlier), "cache": value.Bool(!from.Refresh), "known": p.listing(known),
	})
	where := source.Line(from.File, 0)
	return inventory.Listing{Groups: entriesIn(listed.Field("groups"), where), Hosts: entriesIn(listed.Field("hosts"), where)}, err
}

// StartVars reports whether any vars plug-in may be switched on, besides the one for group_vars and host_vars.
func (p *Python) StartVars() bool {
	p.varsStarted.Store(true)
	p.mu.Lock()
	usesSettings := p.hasSettings
	p.mu.Unlock()
	return usesSettings && !p.isForbidden() && len(p.varsPlugins()) > 0
}

// varsPlugins names them for an error. Which of them run is for Python to say.
func (p *Python) varsPlugins() (names []string) {
	for _, dir := range p.dirs(content.Vars) {
		names = append(names, p.Content.PythonFiles(dir)...)
	}
	for _, name := range p.Content.Settings().VarsEnabled {
		if !strings.HasSuffix("."+name, ".host_group_vars") {
			names = append(names, name)
		}
	}
	return names
}

// Vars implements inventory.Plugins.
func (p *Python) Vars(queries []inventory.VarsQuery, known inventory.Listing) ([]inventory.VarsAnswer, error) {
	var asked []value.Value
	dir := "."
	for _, query := range queries {
		asked = append(asked, value.Object(map[string]value.Value{
			"dir": value.String(query.Dir), "of_inventory": value.Bool(query.OfInventory),
			"groups": value.Strings(query.Groups), "host": value.String(query.Host),
		}))
		if !query.OfInventory {
			dir = query.Dir
		}
	}
	names := p.varsPlugins()
	c := &call{plugin: &plugin{search: search{content.Vars, strings.Join(names, " or ")}, python: p}}
	reply, err := c.run(p.Context(), map[string]value.Value{
		"queries": value.List(asked...), "dir": value.String(dir), "known": p.listing(known),
	})
	var answers []inventory.VarsAnswer
	where := source.Line(names[0], 0)
	for _, answer := range reply.Field("answers").Items() {
		answers = append(answers, inventory.VarsAnswer{
			Before: definitionOf(answer.Field("before"), where).Vars(), After: definitionOf(answer.Field("after"), where).Vars(),
			WithoutFiles: !reply.Field("reads_files").IsTrue(),
		})
	}
	return answers, err
}

func (p *Python) listing(known inventory.Listing) value.Value {
	return value.Object(map[string]value.Value{"groups": p.entries(known.Groups), "hosts": p.entries(known.Hosts)})
}

func (p *Python) entries(all []inventory.Entry) value.Value {
	var entries []value.Value
	for _, entry := range all {
		var vars value.MapBuilder
		for _, name := range slices.Sorted(maps.Keys(entry.Vars)) {
			written, _ := entry.Vars[name].Build(p.asWritten) // asWritten has no error.
			vars.Set(name, written)
		}
		entries = append(entries, value.Object(map[string]value.Value{
			"name": value.String(entry.Name), "file": value.String(entry.File), "vars": vars.Value(),
			"hosts": value.Strings(entry.Hosts), "children": value.Strings(entry.Children),
		}))
	}
	return value.List(entries...)
}

// asWritten leaves a template for Python to render. A vault that cannot be opened fails only a plug-in that uses it.
func (p *Python) asWritten(leaf *value.Node) (value.Value, error) {
	switch {
	case leaf.Form == value.TemplateForm:
		return value.Spelled(leaf.Value.AsString(), template{}), nil
	case leaf.Form == value.EncryptedForm:
		plain, err := p.Decrypt([]byte(leaf.Value.AsString()))
		if err != nil {
			return python.Fail(source.At(leaf.Where, err)), nil
		}
		return p.Secrets.Mark(value.String(string(plain))), nil
	case leaf.Secret:
		return p.Secrets.Mark(leaf.Value), nil
	}
	return leaf.Value, nil
}

func entriesIn(list value.Value, where source.Position) (entries []inventory.Entry) {
	for _, entry := range list.Items() {
		entries = append(entries, inventory.Entry{
			Name: entry.Field("name").Text(), Hosts: entry.Field("hosts").Texts(), Children: entry.Field("children").Texts(),
			Vars: definitionOf(entry.Field("vars"), where).Vars(),
		})
	}
	return entries
}

// definitionOf makes templates of just those texts that the user's Ansible would render.
func definitionOf(v value.Value, where source.Position) *value.Node {
	node := &value.Node{Where: where, Secret: v.IsScalar() && v.HasSecret()}
	switch {
	case v.IsMap():
		node.Form = value.MapForm
		node.Keys = v.Keys()
	case v.IsList():
		node.Form = value.ListForm
	case v.Meaning() == template{}:
		node.Form = value.TemplateForm
		node.Value = value.String(v.AsString())
	case python.FailureOf(v) != nil:
		return eval.Func{At: where, Do: func(*eval.Scope) (value.Value, error) { return value.Null(), python.FailureOf(v).Err }}.Node()
	default:
		node.Value = v
	}
	for _, item := range slices.Concat(v.Items(), v.Values()) {
		node.Items = append(node.Items, definitionOf(item, where))
	}
	return node
}
