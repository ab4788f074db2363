package playbook

import "slices"

// WaitsFor reports whether a step of a parallel block starts only after another has ended.
func (s *Step) WaitsFor(other *Step) bool {
	seen := map[*Step]bool{}
	var search func(*Step) bool
	search = func(at *Step) bool {
		if seen[at] {
			return false
		}
		seen[at] = true
		return slices.Contains(at.Needs, other) || slices.ContainsFunc(at.Needs, search)
	}
	return search(s)
}

// RacingSetter finds a step that sets a variable while this one may be running, or nil.
func (s *Step) RacingSetter(name string) *Step {
	for ; s.Parent != nil; s = s.Parent {
		if !s.Parent.Parallel || !slices.Contains(s.Parent.Steps, s) {
			continue
		}
		for _, other := range s.Parent.Steps {
			if other != s && other.sets(name) && !s.WaitsFor(other) && !other.WaitsFor(s) {
				return other
			}
		}
	}
	return nil
}

func (s *Step) sets(name string) (found bool) {
	s.Walk(func(inner *Step) {
		if inner.Kind != TaskStep || inner.Module == nil {
			return
		}
		if inner.Register == name || inner.Module.SetsVariables && inner.Args[name] != nil {
			found = true
		}
	})
	return found
}
