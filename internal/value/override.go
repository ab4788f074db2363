package value

import "slices"

// Override adds stronger definitions. A map remembers the definition that it replaces, for the setting hash_behaviour.
func (v Vars) Override(stronger Vars) {
	for name, node := range stronger {
		if weaker := v[name]; weaker != nil && weaker != node && node.IsMap() {
			node = node.over(weaker)
		}
		v[name] = node
	}
}

// over returns a copy of n that has weaker below all that n replaces.
func (n *Node) over(weaker *Node) *Node {
	copied := *n
	copied.Replaced = weaker
	if n.Replaced != nil {
		copied.Replaced = n.Replaced.over(weaker)
	}
	return &copied
}

// IsMap reports whether n is a map before anything is evaluated.
func (n *Node) IsMap() bool {
	return n != nil && (n.Form == MapForm || n.Form == LiteralForm && n.Value.IsMap())
}

// MergeNodes joins two maps at every depth, as hash_behaviour = merge does. If either is no map, the stronger wins.
func MergeNodes(weaker, stronger *Node) *Node {
	if !weaker.IsMap() || !stronger.IsMap() {
		return stronger
	}
	weaker, stronger = weaker.opened(), stronger.opened()
	merged := &Node{Form: MapForm, Where: stronger.Where, Keys: slices.Clone(weaker.Keys), Items: slices.Clone(weaker.Items)}
	for i, key := range stronger.Keys {
		at := slices.IndexFunc(weaker.Keys, func(known Value) bool { return known.kind == key.kind && known.KeyName() == key.KeyName() })
		if at >= 0 {
			merged.Items[at] = MergeNodes(merged.Items[at], stronger.Items[i])
			continue
		}
		merged.Keys = append(merged.Keys, key)
		merged.Items = append(merged.Items, stronger.Items[i])
	}
	return merged
}

// opened gives a map that is one constant a node for each entry.
func (n *Node) opened() *Node {
	if n.Form == MapForm {
		return n
	}
	opened := &Node{Form: MapForm, Where: n.Where, Keys: n.Value.Keys()}
	for _, v := range n.Value.Values() {
		opened.Items = append(opened.Items, &Node{Value: v, Secret: n.Secret})
	}
	return opened
}
