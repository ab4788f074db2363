// Package inventory reads Ansible inventories, and owns their groups, patterns and variable precedence.
package inventory

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/value"
)

const (
	allGroup  = "all"
	ungrouped = "ungrouped"
)

type host struct {
	groups []string
	vars   value.Vars
	// file is the inventory source that named the host first.
	file string
}

type group struct {
	hosts, children, parents []string
	vars                     value.Vars
	priority                 int
	// depth is the longest way up to "all".
	depth int
}

// Inventory is hosts and groups. It is safe for concurrent use.
type Inventory struct {
	mu         sync.RWMutex
	hosts      map[string]*host
	groups     map[string]*group
	groupOrder []string
	deepest    int
	// varDirs holds group_vars and host_vars, those of the inventories before the playbook's.
	varDirs []*varDir
	dir     string
	// pluginVars is nil without vars plug-ins. Clones share it.
	pluginVars *pluginVars

	cacheMu     sync.Mutex
	memberships map[string]*membership
	groupsValue *value.Node
}

// membership is what all hosts of the same groups share.
type membership struct {
	names  []string
	layers []value.Vars
}

func newInventory() *Inventory {
	inv := &Inventory{hosts: map[string]*host{}, groups: map[string]*group{}}
	inv.group(allGroup)
	_ = inv.nest(allGroup, ungrouped)
	return inv
}

// Clone returns a copy that AddHost can change freely.
func (inv *Inventory) Clone() *Inventory {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	c := &Inventory{
		hosts: map[string]*host{}, groups: map[string]*group{}, groupOrder: slices.Clone(inv.groupOrder),
		varDirs: inv.varDirs, dir: inv.dir, pluginVars: inv.pluginVars,
	}
	for name, h := range inv.hosts {
		c.hosts[name] = &host{slices.Clone(h.groups), h.vars, h.file}
	}
	for name, g := range inv.groups {
		c.groups[name] = &group{slices.Clone(g.hosts), slices.Clone(g.children), slices.Clone(g.parents), g.vars, g.priority, g.depth}
	}
	return c
}

func (inv *Inventory) group(name string) *group {
	g, ok := inv.groups[name]
	if !ok {
		g = &group{vars: value.Vars{}, priority: 1}
		inv.groups[name] = g
		inv.groupOrder = append(inv.groupOrder, name)
	}
	return g
}

func (inv *Inventory) setGroupVar(name, key string, node *value.Node) error {
	if key != "ansible_group_priority" {
		inv.group(name).vars.Override(value.Vars{key: node})
		return nil
	}
	priority, err := node.Raw().ToInt()
	inv.group(name).priority = priority
	return err
}

// place adds a host to a group. vars is kept, not copied: the hosts of a range share theirs.
func (inv *Inventory) place(name, groupName, file string, vars value.Vars) {
	h, ok := inv.hosts[name]
	if !ok {
		h = &host{file: file}
		inv.hosts[name] = h
	}
	if len(h.vars) == 0 {
		h.vars = vars
	} else if len(vars) > 0 {
		h.vars = maps.Clone(h.vars)
		h.vars.Override(vars)
	}
	if g := inv.group(groupName); !slices.Contains(h.groups, groupName) {
		h.groups = append(h.groups, groupName)
		g.hosts = append(g.hosts, name)
	}
}

func (inv *Inventory) nest(parent, child string) error {
	p, c := inv.group(parent), inv.group(child)
	if slices.Contains(c.parents, parent) {
		return nil
	}
	if chain := inv.pathUp(parent, child, map[string]bool{}); chain != nil || child == allGroup {
		return fmt.Errorf("groups contain each other. %s", strings.Join(append(chain, child), " -> "))
	}
	p.children = append(p.children, child)
	c.parents = append(c.parents, parent)
	inv.deepen(c, p.depth+1)
	return nil
}

func (inv *Inventory) deepen(g *group, depth int) {
	if depth <= g.depth {
		return
	}
	g.depth = depth
	inv.deepest = max(inv.deepest, depth)
	for _, child := range g.children {
		inv.deepen(inv.groups[child], depth+1)
	}
}

// pathUp returns the groups from ancestor down to name, or nil.
func (inv *Inventory) pathUp(name, ancestor string, seen map[string]bool) []string {
	if name == ancestor {
		return []string{name}
	}
	for _, parent := range inv.groups[name].parents {
		if !seen[parent] {
			seen[parent] = true
			if chain := inv.pathUp(parent, ancestor, seen); chain != nil {
				return append(chain, name)
			}
		}
	}
	return nil
}

func (inv *Inventory) adoptTopGroups() {
	for _, name := range inv.groupOrder[1:] {
		if len(inv.groups[name].parents) == 0 {
			_ = inv.nest(allGroup, name)
		}
	}
}

// settle puts exactly the hosts that have no other group in "ungrouped".
func (inv *Inventory) settle() {
	inv.adoptTopGroups()
	for _, name := range inv.groups[allGroup].hosts {
		inv.place(name, ungrouped, "", nil)
	}
	loose := inv.groups[ungrouped]
	loose.hosts = slices.DeleteFunc(loose.hosts, func(name string) bool {
		if h := inv.hosts[name]; inv.isGrouped(name) {
			h.groups = slices.DeleteFunc(h.groups, func(g string) bool { return g == ungrouped })
			return true
		}
		return false
	})
	inv.memberships, inv.groupsValue = nil, nil
}

func (inv *Inventory) isGrouped(name string) bool {
	return slices.ContainsFunc(inv.hosts[name].groups, func(g string) bool { return g != allGroup && g != ungrouped })
}

// leaveUngrouped is settle for one host. That is mostly near the front of the list, so it shifts the hosts before it, not those after.
func (inv *Inventory) leaveUngrouped(name string) {
	h, loose := inv.hosts[name], inv.groups[ungrouped]
	if at := slices.Index(h.groups, ungrouped); at >= 0 && inv.isGrouped(name) {
		h.groups = slices.Delete(h.groups, at, at+1)
		copy(loose.hosts[1:], loose.hosts[:slices.Index(loose.hosts, name)])
		loose.hosts = loose.hosts[1:]
	}
}

// AddHost adds a host, or more groups and variables to one, and reports whether that changed anything.
func (inv *Inventory) AddHost(name string, groups []string, vars value.Vars) bool {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	h, known := inv.hosts[name]
	changed := !known || !h.has(groups, vars)
	if len(groups) == 0 {
		groups = []string{allGroup}
	}
	for _, g := range groups {
		isNew := inv.groups[g] == nil
		inv.place(name, g, "", vars)
		if isNew {
			_ = inv.nest(allGroup, g)
		}
	}
	if !known && !inv.isGrouped(name) {
		inv.place(name, ungrouped, "", nil)
	}
	inv.leaveUngrouped(name)
	inv.groupsValue = nil
	return changed
}

// has reports whether a host is in all of some groups, and has some variables with just those values.
func (h *host) has(groups []string, vars value.Vars) bool {
	for key, node := range vars {
		if h.vars[key] == nil || !value.Equal(h.vars[key].Raw(), node.Raw()) {
			return false
		}
	}
	return !slices.ContainsFunc(groups, func(g string) bool { return !slices.Contains(h.groups, g) })
}

// Nest makes groups children of parents, except where that would close a circle. It returns the hosts that are in more groups now.
func (inv *Inventory) Nest(groups, parents []string) (hosts []string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	for _, child := range groups {
		for _, parent := range parents {
			if slices.Contains(inv.group(child).parents, parent) {
				continue
			}
			if err := inv.nest(parent, child); err == nil {
				inv.settle()
				hosts = append(hosts, inv.members(child)...)
			}
		}
	}
	return hosts
}

// DeriveKubesprayGroups makes k8s_cluster, as Kubespray does when it runs.
func (inv *Inventory) DeriveKubesprayGroups() {
	const cluster = "k8s_cluster"
	has := map[string]bool{}
	for _, name := range inv.members(cluster) {
		has[name] = true
	}
	for _, from := range []string{"kube_control_plane", "kube_node", "calico_rr"} {
		for _, name := range inv.members(from) {
			if !has[name] {
				inv.place(name, cluster, "", nil)
			}
		}
	}
	inv.settle()
}

// members lists a group's hosts: its own, then its children's, level by level.
func (inv *Inventory) members(name string) []string {
	g := inv.groups[name]
	if g == nil {
		return nil
	}
	if len(g.children) == 0 {
		return slices.Clone(g.hosts)
	}
	var hosts hostList
	seenGroups := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if seenGroups[queue[0]] {
			continue
		}
		seenGroups[queue[0]] = true
		g = inv.groups[queue[0]]
		hosts.add(g.hosts...)
		queue = append(queue, g.children...)
	}
	return hosts.names
}

// hostList keeps hosts in the order in which they were first added.
type hostList struct {
	names []string
	seen  map[string]bool
}

func (l *hostList) add(names ...string) {
	if l.seen == nil {
		l.seen = make(map[string]bool, len(names))
	}
	for _, name := range names {
		if !l.seen[name] {
			l.seen[name] = true
			l.names = append(l.names, name)
		}
	}
}

// Hosts lists every host.
func (inv *Inventory) Hosts() []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.members(allGroup)
}

// GroupNames lists every group.
func (inv *Inventory) GroupNames() []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return slices.Clone(inv.groupOrder)
}

// Groups is the magic variable "groups".
func (inv *Inventory) Groups() *value.Node {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	inv.cacheMu.Lock()
	defer inv.cacheMu.Unlock()
	if inv.groupsValue == nil {
		var groups value.MapBuilder
		for _, name := range inv.groupOrder {
			groups.Set(name, value.Strings(inv.members(name)))
		}
		inv.groupsValue = value.Const(groups.Value())
	}
	return inv.groupsValue
}
