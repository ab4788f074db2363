package vars

import (
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// layers yields the sets of variables from the strongest to the weakest, but for facts and variable blocks.
func (r *Resolver) layers(yield func(value.Vars) bool) {
	_ = r.aboveFacts(yield) && r.belowFacts(yield)
}

// The functions here report whether yield wants more.

func (r *Resolver) aboveFacts(yield func(value.Vars) bool) bool {
	return backward(r.Host.store.inputs.Extra, yield) && r.includeParameters(yield) && r.roleParameters(yield) &&
		r.setByTasks(yield) && r.aroundStep(yield) && r.ofRole(yield) && r.ofPlay(yield)
}

func (r *Resolver) belowFacts(yield func(value.Vars) bool) bool {
	entry := r.Host.Entry()
	if !backward(entry.HostLayers, yield) || !backward(entry.GroupLayers, yield) {
		return false
	}
	return r.Step == nil || (r.Step.Role == nil || yield(r.Step.Role.Defaults)) &&
		(r.Play == nil || yield(r.Host.store.exportsOf(r.Play).RoleDefaults))
}

func backward(layers []value.Vars, yield func(value.Vars) bool) bool {
	for i := len(layers) - 1; i >= 0; i-- {
		if !yield(layers[i]) {
			return false
		}
	}
	return true
}

// includeParameters yields what the includes around the step are given.
func (r *Resolver) includeParameters(yield func(value.Vars) bool) bool {
	for s := r.Step; s != nil; s = s.Parent {
		if s.Kind != playbook.IncludeStep {
			continue
		}
		if turn, _ := r.Host.boundAt(s); s != r.Step && !yield(turn) || !yield(s.Vars) {
			return false
		}
	}
	return true
}

func (r *Resolver) roleParameters(yield func(value.Vars) bool) bool {
	for s := r.Step; s != nil; s = s.Parent {
		if s.Kind == playbook.RoleStep && s.Vars != nil && !yield(s.Vars) {
			return false
		}
	}
	return true
}

func (r *Resolver) setByTasks(yield func(value.Vars) bool) bool {
	r.Host.mu.Lock()
	defer r.Host.mu.Unlock()
	return yield(r.Host.set) && yield(r.Host.included)
}

// aroundStep yields the variables of the task and of its blocks.
func (r *Resolver) aroundStep(yield func(value.Vars) bool) bool {
	for s := r.Step; s != nil; s = s.Parent {
		isOwnLayer := s.Kind == playbook.RoleStep || s.Kind == playbook.IncludeStep || r.Play != nil && s == r.Play.Step
		if s.Vars != nil && !isOwnLayer && !yield(s.Vars) {
			return false
		}
	}
	return true
}

func (r *Resolver) ofRole(yield func(value.Vars) bool) bool {
	return r.Step == nil || r.Step.Role == nil || yield(r.Step.Role.Vars)
}

// ofPlay yields what roles lend to the play, its vars_files, and its own variables.
func (r *Resolver) ofPlay(yield func(value.Vars) bool) bool {
	if r.Step == nil || r.Play == nil {
		return true
	}
	if !yield(r.Host.store.exportsOf(r.Play).RoleVars) {
		return false
	}
	for i := len(r.Play.VarsFiles) - 1; i >= 0; i-- {
		file := r.Play.VarsFiles[i]
		variables := file.Vars
		if file.VarsFile != nil {
			if own, ok := r.Host.boundAt(file); ok {
				variables = own
			}
		}
		if !yield(variables) {
			return false
		}
	}
	return yield(r.Play.Vars)
}

// written gives the magic variables that the front end for YAML has worked out.
func (r *Resolver) written(name string) *value.Node {
	switch {
	case r.Step != nil && r.Step.Role != nil && r.Step.Role.Magic[name] != nil:
		return r.Step.Role.Magic[name]
	case r.Play != nil && r.Play.Magic[name] != nil:
		return r.Play.Magic[name]
	case r.hasAllMagic():
		return r.ansibleMagic(name)
	}
	return nil
}

func (r *Resolver) ansibleMagic(name string) *value.Node {
	switch name {
	case "play_hosts":
		if r.PlayHosts != nil {
			return value.Const(r.PlayHosts.BatchHosts())
		}
	case "role_names", "ansible_play_role_names":
		return value.Const(value.Strings(r.Host.store.exportsOf(r.Play).RoleNames))
	case "ansible_dependent_role_names":
		return sortedNames(r.Host.store.exportsOf(r.Play).DependencyNames)
	case "ansible_role_names":
		exports := r.Host.store.exportsOf(r.Play)
		return sortedNames(slices.Concat(exports.DependencyNames, exports.RoleNames))
	case "ansible_search_path":
		return value.Const(value.Strings(r.Step.SearchPath).MapLeaves(func(dir value.Value) value.Value { return absolute(dir.AsString()) }))
	}
	if r.Step.Task != nil && r.Step.Module.ArgsAsVariables[name] != "" {
		return r.Step.Args[r.Step.Module.ArgsAsVariables[name]]
	}
	return nil
}

func sortedNames(names []string) *value.Node {
	return value.Const(value.Strings(slices.Compact(slices.Sorted(slices.Values(names)))))
}
