// Package inspect holds the answers of the commands that connect to nothing: render, images, explain and the lists.
package inspect

import "github.com/runner/runner/internal/value"

// Task is one task of a playbook.
type Task struct {
	Play, Role, Name string
	Tags             []string
}

// Explanation is why a variable has its value, with secrets hidden.
type Explanation struct {
	Name  string
	Value value.Value
	// Definitions starts with the one that won.
	Definitions []Definition
}

// Definition is a value as it was written. Place is empty for a magic variable.
type Definition struct {
	Place   string
	Written value.Value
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
