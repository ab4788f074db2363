package project

import (
	"cmp"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Places lists where each variable is given a value or declared, for any host, in the order of files and lines.
func (p *Project) Places() map[string][]source.Position {
	places := map[string][]source.Position{}
	add := func(layer value.Vars) {
		for name, node := range layer {
			places[name] = append(places[name], node.Where)
		}
	}
	p.inventory.EachLayer(add)
	for _, declared := range p.book.Declared() {
		places[declared.Name] = append(places[declared.Name], declared.Where)
	}
	visit := func(s *playbook.Step) {
		add(s.Vars)
		for name, node := range s.Locals {
			places[value.LocalsName+"."+name] = append(places[value.LocalsName+"."+name], node.Where)
		}
		if s.Task != nil && s.Register != "" {
			places[s.Register] = append(places[s.Register], s.Where)
		}
		if s.Task != nil && s.Module != nil && s.Module.SetsVariables {
			add(s.Args)
		}
	}
	for i := 0; p.book != nil && i < len(p.book.Plays); i++ {
		for _, root := range append([]*playbook.Step{p.book.Plays[i].Step}, p.book.Plays[i].Handlers...) {
			root.Walk(visit)
		}
	}
	for name, found := range places {
		found = slices.DeleteFunc(found, func(at source.Position) bool { return at.File == "" })
		slices.SortFunc(found, func(a, b source.Position) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
		places[name] = slices.Compact(found)
	}
	return places
}
