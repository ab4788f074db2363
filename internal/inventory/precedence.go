package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Host is a host as the engine sees it.
type Host struct {
	// Groups is sorted, without "all".
	Groups []string
	// Layers runs from the lowest precedence to the highest. The group layers are shared.
	GroupLayers, HostLayers []value.Vars
	File, Dir               string
}

func isLocalName(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// Host finds a host. "localhost" is always there, and local unless the inventory lists it.
func (inv *Inventory) Host(name string) (Host, bool) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	h, ok := inv.hosts[name]
	if !ok {
		h = &host{}
		if isLocalName(name) {
			h.vars = value.Vars{"ansible_connection": value.Const(value.String("local"))}
			ok = true
		}
	}
	shared := inv.membership(h.groups)
	found := Host{Groups: shared.names, GroupLayers: shared.layers, HostLayers: []value.Vars{h.vars}, File: h.file, Dir: inv.dir}
	if at := strings.LastIndexByte(h.file, '/'); at >= 0 {
		found.Dir = h.file[:max(at, 1)]
	}
	for _, dir := range inv.varDirs {
		found.HostLayers = append(found.HostLayers, inv.withPluginVars(dir.hosts[name], dir, nil, name)...)
	}
	return found, ok
}

func (inv *Inventory) membership(direct []string) *membership {
	key := strings.Join(direct, "\x00")
	inv.cacheMu.Lock()
	defer inv.cacheMu.Unlock()
	if m, ok := inv.memberships[key]; ok {
		return m
	}
	order := inv.byPrecedence(direct)
	m := &membership{names: slices.Sorted(slices.Values(order[1:]))}
	for _, name := range order {
		m.layers = append(m.layers, inv.groups[name].vars)
	}
	for _, names := range [][]string{order[:1], order[1:]} {
		for _, dir := range inv.varDirs {
			var inFiles []value.Vars
			for _, name := range names {
				inFiles = append(inFiles, dir.groups[name]...)
			}
			m.layers = append(m.layers, inv.withPluginVars(inFiles, dir, names, "")...)
		}
	}
	m.layers = slices.DeleteFunc(m.layers, func(layer value.Vars) bool { return len(layer) == 0 })
	if inv.memberships == nil {
		inv.memberships = map[string]*membership{}
	}
	inv.memberships[key] = m
	return m
}

// byPrecedence lists some groups and all above them, from the weakest, which is "all".
func (inv *Inventory) byPrecedence(direct []string) []string {
	reached := map[string]bool{allGroup: true}
	for queue := slices.Clone(direct); len(queue) > 0; queue = queue[1:] {
		if name := queue[0]; !reached[name] {
			reached[name] = true
			queue = append(queue, inv.groups[name].parents...)
		}
	}
	return slices.SortedFunc(maps.Keys(reached), func(a, b string) int {
		return cmp.Or(inv.groups[a].depth-inv.groups[b].depth, inv.groups[a].priority-inv.groups[b].priority, cmp.Compare(a, b))
	})
}

// EachLayer visits every set of variables, whichever hosts it applies to.
func (inv *Inventory) EachLayer(visit func(value.Vars)) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	for _, g := range inv.groups {
		visit(g.vars)
	}
	for _, h := range inv.hosts {
		visit(h.vars)
	}
	for _, dir := range inv.varDirs {
		for _, byName := range []map[string][]value.Vars{dir.groups, dir.hosts} {
			for _, layers := range byName {
				for _, layer := range layers {
					visit(layer)
				}
			}
		}
	}
}
