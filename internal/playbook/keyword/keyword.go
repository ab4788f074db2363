// Package keyword declares the keywords of plays, roles, blocks and tasks, for both front ends and for the reference.
package keyword

import (
	"slices"
	"strings"
)

// Keyword is one keyword.
type Keyword struct {
	Name, Doc string
	// On lists where YAML takes it: "play", "role", "block", "task", "handler", "include" and "import_playbook".
	On []string
	// InHCL lists the blocks that take it as an attribute in HCL.
	InHCL     []string
	HCL, YAML bool
	// Instead says how HCL does the same, for a keyword that it does not have.
	Instead string
	// Refused says which of its values runner cannot do.
	Refused string
}

func declare(name, yaml, hcl, doc string) Keyword {
	on, inHCL := strings.Fields(yaml), strings.Fields(hcl)
	return Keyword{Name: name, Doc: doc, On: on, InHCL: inHCL, YAML: len(on) > 0, HCL: len(inHCL) > 0}
}

func (k Keyword) instead(how string) Keyword {
	k.Instead = how
	return k
}

func (k Keyword) refusing(what string) Keyword {
	k.Refused = what
	return k
}

// YAML lists the names of the keywords that a place takes in YAML.
func YAML(place string) []string { return names(place, func(k Keyword) []string { return k.On }) }

// HCL lists the names of the keywords that a block takes in HCL.
func HCL(block string) []string { return names(block, func(k Keyword) []string { return k.InHCL }) }

func names(place string, places func(Keyword) []string) (found []string) {
	for _, k := range All() {
		if slices.Contains(places(k), place) {
			found = append(found, k.Name)
		}
	}
	return found
}
