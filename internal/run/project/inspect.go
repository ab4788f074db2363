package project

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Preview is nil until the playbook has been validated.
func (p *Project) Preview() *inspect.Preview { return p.preview }

// Hide masks the secrets that are known so far.
func (p *Project) Hide(text string) string { return p.env.Secrets.Hide(text) }

// resolver gives a host's variables outside any play.
func (p *Project) resolver(store *vars.Store, hostName string) (*vars.Resolver, error) {
	if _, ok := p.inventory.Host(hostName); !ok {
		return nil, p.refuse(source.Problems{
			source.Errorf(source.Position{}, fmt.Sprintf("Unknown host %q", hostName), "%s", p.inventory.Suggest([]string{hostName})),
		})
	}
	return &vars.Resolver{Host: store.Host(hostName)}, nil
}

// InventoryJSON is what ansible-inventory prints for --list or, with a host, for --host.
func (p *Project) InventoryJSON(hostName string, showSecrets bool) ([]byte, error) {
	if !showSecrets {
		p.hideBuiltinSecrets()
	}
	store := p.newPass().Vars
	exporter := inventory.Exporter{Inventory: p.inventory, MergesMaps: p.env.Settings.MergesMaps}
	exporter.Leaf = func(hostName string, leaf *value.Node) (value.Value, error) {
		result, err := p.exported(store, hostName, leaf)
		if err != nil || showSecrets {
			return result, err
		}
		if leaf.Secret && !result.IsNull() && result.Kind() != value.BoolKind {
			return value.String(secret.Mask), nil
		}
		return p.env.Secrets.HideValue(result), nil
	}
	if hostName == "" {
		return exporter.List(slices.DeleteFunc(p.inventory.Hosts(), func(name string) bool { return !p.inLimit(name) }))
	}
	if _, err := p.resolver(store, hostName); err != nil {
		return nil, err
	}
	return exporter.HostVars(nil, hostName, 0)
}

// exported evaluates an HCL expression, which JSON cannot hold. Anything else stays as it was written.
func (p *Project) exported(store *vars.Store, hostName string, leaf *value.Node) (value.Value, error) {
	if leaf.Form != value.ExpressionForm {
		return leaf.Value, nil
	}
	resolver, err := p.resolver(store, hostName)
	if err != nil {
		return leaf.Value, err
	}
	result, err := p.env.Scope(resolver).Node(leaf)
	if err != nil {
		return result, p.refuse(source.At(leaf.Where, err))
	}
	return result, nil
}

// InventoryGraph is what ansible-inventory prints for --graph.
func (p *Project) InventoryGraph(group string) (string, error) {
	graph, err := p.inventory.Graph(group)
	return graph, p.refuse(source.At(source.Position{}, err))
}

// Names lists the inventory's groups and hosts.
func (p *Project) Names() (groups, hosts []string) {
	return p.inventory.GroupNames(), p.inventory.Hosts()
}

// Variable evaluates a variable outside any play. It is null when undefined, and its secrets are not hidden.
func (p *Project) Variable(hostName, name string) (value.Value, error) {
	resolver, err := p.resolver(p.newPass().Vars, hostName)
	if err != nil {
		return value.Null(), err
	}
	return p.env.Scope(resolver).Optional(name)
}

// Tasks lists the tasks that the tags select. As in Ansible, those of a dependency are listed for each call of it.
func (p *Project) Tasks(ctx context.Context) (tasks []inspect.Task, err error) {
	var list func(s *playbook.Step)
	list = func(s *playbook.Step) {
		if s.Task != nil && s.Selected(p.options.Tags, p.options.SkipTags) {
			tasks = append(tasks, inspect.Task{
				Play: s.Play.Name, Role: s.RoleName(), Name: s.Name, Tags: slices.Compact(slices.Sorted(slices.Values(s.Tags))),
			})
		}
		if s.Kind != playbook.RepeatStep || err != nil {
			return
		}
		var repeated *playbook.Included
		repeated, err = s.Include.Load(ctx, "")
		if err == nil {
			repeated.Steps[0].Walk(list)
		}
	}
	for _, play := range p.book.Plays {
		play.Walk(list)
	}
	return tasks, p.refuse(source.At(source.Position{}, err))
}
