package vars

import (
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

type mergeKey struct{ weaker, stronger *value.Node }

// merged joins the map that wins with those that it overrides, if hash_behaviour is merge.
func (r *Resolver) merged(name string, winner *value.Node) (*value.Node, error) {
	store := r.Host.store
	if !store.inputs.Flags.MergesMaps || !winner.IsMap() {
		return winner, nil
	}
	onTop := mapsOnTop{name: name}
	if r.mergedAboveFacts(onTop.takeLayer) {
		if err := r.mergeFactsAndBelow(&onTop); err != nil {
			return nil, err
		}
	}
	if onTop.unknown != nil {
		return onTop.unknown, nil
	}
	var result *value.Node
	for _, stronger := range slices.Backward(onTop.nodes) {
		// Values are cached by their definition, so the same two must always give the same node.
		key := mergeKey{result, stronger}
		result, _ = store.merges.Get(key, func() (*value.Node, error) { return value.MergeNodes(key.weaker, key.stronger), nil })
	}
	return result, nil
}

// mapsOnTop collects a name's definitions from the strongest, down to the first that is no map.
type mapsOnTop struct {
	name  string
	nodes []*value.Node
	// unknown is set if that one is a value which only the run has, and which may be a map.
	unknown *value.Node
}

func (m *mapsOnTop) takeLayer(layer value.Vars) bool { return m.take(layer[m.name]) }

// take reports whether weaker definitions still count.
func (m *mapsOnTop) take(node *value.Node) bool {
	for ; node.IsMap(); node = node.Replaced {
		m.nodes = append(m.nodes, node)
	}
	if node != nil && node.Form == value.LiteralForm && !node.Value.IsKnown() {
		m.unknown = node
	}
	return node == nil
}

func (r *Resolver) mergeFactsAndBelow(onTop *mapsOnTop) error {
	if r.factOverrides(onTop.name) {
		fact, err := r.fact(onTop.name)
		if err != nil || !onTop.take(fact) {
			return err
		}
	}
	r.belowFacts(onTop.takeLayer)
	return nil
}

// mergedAboveFacts is aboveFacts as Ansible merges it: among nested includes, and among a task and its blocks, the nearest replaces.
func (r *Resolver) mergedAboveFacts(yield func(value.Vars) bool) bool {
	return backward(r.Host.store.inputs.Extra, yield) && yield(replacing(r.includeParameters)) && r.roleParameters(yield) &&
		r.setByTasks(yield) && yield(replacing(r.ofTaskAndParents)) && r.ofRole(yield) && r.ofPlay(yield)
}

func (r *Resolver) ofTaskAndParents(yield func(value.Vars) bool) bool {
	for s := r.Step; s != nil; s = s.Parent {
		isPlay := r.Play != nil && s == r.Play.Step
		if s.Kind != playbook.RoleStep && !isPlay && !yield(s.Vars) {
			return false
		}
	}
	return true
}

// replacing makes one layer of several, of which the strongest comes first.
func replacing(layers func(yield func(value.Vars) bool) bool) value.Vars {
	all := value.Vars{}
	layers(func(layer value.Vars) bool {
		for name, node := range layer {
			if all[name] == nil {
				all[name] = node
			}
		}
		return true
	})
	return all
}
