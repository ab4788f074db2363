package vars

import (
	"slices"

	"github.com/runner/runner/internal/value"
)

type mergeKey struct{ weaker, stronger *value.Node }

// merged joins the map that wins with those that it overrides, if hash_behaviour is merge.
func (r *Resolver) merged(name string, winner *value.Node) *value.Node {
	store := r.Host.store
	if !store.inputs.Flags.MergesMaps || !winner.IsMap() {
		return winner
	}
	var result *value.Node
	for _, stronger := range slices.Backward(r.mapsOnTop(name)) {
		// Values are cached by their definition, so the same two must always give the same node.
		key := mergeKey{result, stronger}
		result, _ = store.merges.Get(key, func() (*value.Node, error) { return value.MergeNodes(key.weaker, key.stronger), nil })
	}
	return result
}

// mapsOnTop lists a name's definitions from the strongest, down to the first that is no map.
func (r *Resolver) mapsOnTop(name string) (nodes []*value.Node) {
	for layer := range r.layers {
		for node := layer[name]; node != nil; node = node.Replaced {
			if !node.IsMap() {
				return nodes
			}
			nodes = append(nodes, node)
		}
	}
	return nodes
}
