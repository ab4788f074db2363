package inventory

import "slices"

// MoveBefore puts the latest member of a group before another. It does nothing unless name is the latest, and next a member.
func (inv *Inventory) MoveBefore(group, name, next string) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	g := inv.groups[group]
	if g == nil || len(g.hosts) == 0 || g.hosts[len(g.hosts)-1] != name {
		return
	}
	// next has joined lately, so it is near the end.
	for at, member := range slices.Backward(g.hosts) {
		if member == next {
			g.hosts = slices.Insert(g.hosts[:len(g.hosts)-1], at, name)
			inv.groupsValue = nil
			return
		}
	}
}
