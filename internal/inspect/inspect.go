// Package inspect declares what the command may ask of the engine beyond its public API: the answers behind
// render, images, inventory, explain, the lists and completion.
package inspect

import (
	"context"

	"github.com/zclconf/go-cty/cty"
)

// Key opens an engine.Runner for inspection. No program outside this module can make one.
type Key struct{ _ struct{} }

// Inspector looks into a loaded playbook and inventory, with no connection.
type Inspector interface {
	// Preview is nil until the playbook has been validated.
	Preview() *Preview
	// Tasks lists the tasks that the tags select.
	Tasks() []Task
	// Names lists the inventory's groups and hosts.
	Names() (groups, hosts []string)
	// Variable evaluates a variable outside any play. It is null when undefined, and its secrets are not hidden.
	Variable(ctx context.Context, host, name string) (cty.Value, error)
	// Hide masks the secrets that are known so far.
	Hide(text string) string
	Explain(ctx context.Context, host, name string) (Explanation, error)
	// InventoryJSON is what ansible-inventory prints for --list or, with a host, for --host.
	InventoryJSON(ctx context.Context, host string, showSecrets bool) ([]byte, error)
	// InventoryGraph is what it prints for --graph.
	InventoryGraph(group string) (string, error)
}

// Task is one task of a playbook.
type Task struct {
	Play, Role, Name string
	Tags             []string
}

// Explanation is why a variable has its value, with secrets hidden.
type Explanation struct {
	Name  string
	Value cty.Value
	// Definitions starts with the one that won.
	Definitions []Definition
}

// Definition is a value as it was written. Place is empty for a magic variable.
type Definition struct {
	Place   string
	Written cty.Value
}

// Preview is what the walk can tell about a run.
type Preview struct {
	Plays []Play
	// Images maps each image that the run needs to its name before image_registry.
	Images    map[string]string
	Manifests []Manifest
	// Unrendered lists the tasks, as file:line, whose manifests only a run can tell.
	Unrendered []string
}

// Play is a play's hosts, after -l and --shard.
type Play struct {
	Name  string
	Hosts []string
}

// Manifest writes one task's objects as YAML, and says whether it hid secrets.
type Manifest func(showSecrets bool) (yaml []byte, hidden bool)

// Render joins the manifests into one stream, each once.
func (p *Preview) Render(showSecrets bool) (yaml []byte, hidden bool) {
	seen := map[string]bool{}
	for _, manifest := range p.Manifests {
		text, hid := manifest(showSecrets)
		hidden = hidden || hid
		if !seen[string(text)] {
			seen[string(text)] = true
			yaml = append(yaml, text...)
		}
	}
	return yaml, hidden
}
