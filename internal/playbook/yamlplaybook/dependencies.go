package yamlplaybook

import (
	"maps"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/value"
)

// Ansible calls a role once for each path of dependencies that leads to it, and a host passes over the calls after the one
// that has run. The paths multiply, so a later call is a RepeatStep, which is read only for a host that does not pass over it.

// callKey is equal for the calls of a role that differ only in what they inherit.
type callKey struct{ name, identity string }

func (r *role) key() callKey { return callKey{r.Name, r.Identity} }

// dependency is an entry of a role's dependencies. If it is a repeat, role is the first call, and read reads its own.
type dependency struct {
	*role
	step *playbook.Step
	read func() *role
}

func (l *Loader) readDependencies(r *role, list *value.Node, at place) {
	var inherited playbook.Exports
	for _, entry := range l.list(list, "A role's dependencies") {
		if entry.Child("role") == nil && entry.Child("name") == nil && entry.Child("src") != nil {
			entry = mapNode(entry.Where, map[string]*value.Node{"role": entry.Child("src")})
		}
		d := l.dependency(r, entry, at)
		if d == nil {
			continue
		}
		r.Step.Steps = append(r.Step.Steps, d.step)
		r.dependencies = append(r.dependencies, d)
		r.below[d.key()] = d.role
		maps.Copy(r.below, d.below)
		inherited = inherited.With(d.exports)
	}
	r.Dependencies = len(r.Step.Steps)
	r.setVariables(inherited)
	l.state.YAMLValues += (len(r.Vars) + len(r.Defaults)) / 4
}

// dependency gives nil after a mistake.
func (l *Loader) dependency(of *role, entry *value.Node, at place) *dependency {
	r, inside := l.roleEntry(entry, at, of.Dir)
	if r == nil {
		return nil
	}
	r.repeatable = of.repeatable
	if first := of.repeatable[r.key()]; first != nil {
		return l.repeat(first, r, inside)
	}
	uniqueBefore := l.unique
	l.readCall(r, inside)
	if l.unique == uniqueBefore {
		of.repeatable[r.key()] = r
	}
	return &dependency{role: r, step: r.Step}
}

func (l *Loader) repeat(first, again *role, at place) *dependency {
	call := again.Step
	s := &playbook.Step{
		Kind: playbook.RepeatStep, Name: again.Name, Where: call.Where, Parent: call.Parent, Play: call.Play, Role: call.Parent.Role,
		Dir: call.Dir, Dialect: call.Dialect, Tags: call.Tags, Repeats: first.identitiesWithSteps(),
		RepeatedRole: first.Identity,
	}
	call.Parent = s
	read := func() *role {
		l.readCall(again, at)
		return again
	}
	l.state.Include(s, nil, loading.Reader{Read: func(_ string, into *playbook.Included) {
		into.Steps = []*playbook.Step{read().Step}
	}})
	return &dependency{role: first, step: s, read: read}
}

// identitiesWithSteps lists the role and all that it depends on. It leaves out those that have nothing to run, and so never have run.
func (r *role) identitiesWithSteps() (identities []string) {
	for _, one := range r.withAllBelow() {
		if len(one.Step.Steps) > one.Dependencies {
			identities = append(identities, one.Identity)
		}
	}
	return identities
}

func (r *role) withAllBelow() []*role { return append(slices.Collect(maps.Values(r.below)), r) }

// readLastCalls reads the repeats that are the last call of a role with handlers, since the handlers of that call are those that run.
// It goes from the last dependency to the first, and calledLater holds the calls that it has met.
func (r *role) readLastCalls(calledLater map[callKey]bool) {
	bringsHandlers := func(one *role) bool { return len(one.handlers) > 0 && !calledLater[one.key()] }
	for i, d := range slices.Backward(r.dependencies) {
		if d.read != nil && !slices.ContainsFunc(d.withAllBelow(), bringsHandlers) {
			continue
		}
		if d.read != nil {
			d.role = d.read()
			d.read = nil
			d.Step.Parent = r.Step
			r.Step.Steps[i] = d.Step
		}
		calledLater[d.key()] = true
		d.readLastCalls(calledLater)
	}
}

// allHandlers lists those of the dependencies that have been read, and then the role's own.
func (r *role) allHandlers() (handlers []*playbook.Step) {
	for _, d := range r.dependencies {
		if d.read == nil {
			handlers = append(handlers, d.allHandlers()...)
		}
	}
	return append(handlers, r.handlers...)
}

func (r *role) dependencyNames() (names []string) {
	for key := range r.below {
		names = append(names, key.name)
	}
	return names
}
