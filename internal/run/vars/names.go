package vars

import (
	"cmp"
	"maps"
	"slices"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/value"
)

// Names lists what is defined.
func (r *Resolver) Names() []string { return r.NamesWhere(func(string) bool { return true }) }

// NamesWhere is Names for those that are wanted. It sorts no others.
func (r *Resolver) NamesWhere(wanted func(name string) bool) []string {
	var inOrder []string
	names := r.unlayeredNames()
	for layer := range r.layers {
		if r.hasAllMagic() {
			inOrder = append(asWritten(layer, wanted), inOrder...)
		} else {
			names = slices.AppendSeq(names, maps.Keys(layer))
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !wanted(name) })
	slices.Sort(names)
	if r.seesMoreThanInventory() && wanted("ansible_facts") {
		names = append(names, "ansible_facts")
	}
	seen := make(map[string]bool, len(inOrder)+len(names))
	return slices.DeleteFunc(append(inOrder, names...), func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	})
}

func (r *Resolver) seesMoreThanInventory() bool { return r.Step != nil || r.Host.factState().gathered }

// unlayeredNames lists the magic variables, the facts and the variable blocks.
func (r *Resolver) unlayeredNames() []string {
	names, facts := append(magicNames(), "hostvars"), r.Host.factState()
	showsFacts := !r.Host.store.inputs.Flags.HidesFactVariables
	if showsFacts {
		names = slices.AppendSeq(names, maps.Keys(facts.returned))
	}
	if !r.seesMoreThanInventory() {
		return names
	}
	for variables := range r.declarations {
		names = slices.AppendSeq(names, maps.Keys(variables.ByName))
	}
	if showsFacts && r.seesGathered(facts) {
		for _, fact := range host.FactNames() {
			names = append(names, "ansible_"+fact)
		}
	}
	return names
}

// asWritten lists a layer's names in the order of their lines, as Ansible does.
func asWritten(layer value.Vars, wanted func(name string) bool) (names []string) {
	for name := range layer {
		if wanted(name) {
			names = append(names, name)
		}
	}
	line := func(name string) int {
		where, _ := layer[name].Value.Position()
		return cmp.Or(layer[name].Where.Line, where.Line)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(line(a)-line(b), cmp.Compare(a, b)) })
	return names
}
