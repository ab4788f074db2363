package yamlplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// role is one call of a role, while it is read.
type role struct {
	*playbook.Role
	collection string
	// caller is the role that depends on this one, or includes it.
	caller *role
	// from holds the files that tasks_from and its like name, by their folder.
	from map[string]string
	// given is the vars of the call. own is the role's vars/ and defaults/, and exports adds those of its dependencies.
	given        value.Vars
	own, exports playbook.Exports
	handlers     []*playbook.Step
	// dependencies is the direct ones. below has a call of each role that it depends on, directly or not.
	dependencies []*dependency
	below        map[callKey]*role
	// repeatable holds the first calls for which a RepeatStep can stand. A role shares it with all below it.
	repeatable map[callKey]*role
	// included says that include_role or import_role has called it, and skipsSpec that they leave out the argument spec.
	included, skipsSpec bool
}

// roleEntry finds the role of an entry of roles, or of a role's dependencies. It gives nil after a mistake.
func (l *Loader) roleEntry(node *value.Node, at place, beside string) (_ *role, inside place) {
	if node.Form != value.MapForm {
		node = mapNode(node.Where, map[string]*value.Node{"role": node})
	}
	named := cmp.Or(node.Child("role"), node.Child("name"))
	if named == nil {
		l.errorf(node.Where, "Role definitions must contain a role name", "Add role: NAME.")
		return nil, at
	}
	isKeyword := func(key string) bool { return key == "role" || slices.Contains(l.keywordsOf("role"), key) }
	s, inside := l.step(playbook.RoleStep, filtered(node, isKeyword), at)
	r := &role{Role: &playbook.Role{Name: l.staticText(at.parent, named, "a role's name")}, given: s.Vars}
	s.Vars = l.define(filtered(node, func(key string) bool { return !isKeyword(key) }).Vars())
	if r.Name == "" {
		return nil, at
	}
	if !l.findRole(r, inside, beside) {
		l.unknownRole(r.Name, named.Where, at)
		return nil, at
	}
	own := filtered(node, func(key string) bool { return key == "when" || key == "tags" || key == "vars" || !isKeyword(key) })
	r.Identity = identity(own.Vars())
	r.calledBy(s)
	return r, inside
}

// identity spells out the parts of a call that tell it from other calls of the same role.
func identity(parts value.Vars) (text string) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		v := parts[name].Raw()
		if (name == "when" || name == "tags") && !v.IsList() {
			v = value.List(v)
		}
		text += fmt.Sprintf(" %q %s", name, v.JSON())
	}
	return text
}

// calledBy ties a role whose folder has been found to its step.
func (r *role) calledBy(s *playbook.Step) {
	s.Role, s.Name = r.Role, r.Name
	r.Step = s
	r.Variables = &playbook.Variables{}
	r.Identity = realPath(r.Dir) + r.Identity
}

// readRole fills the step of a role that is not called as a dependency.
func (l *Loader) readRole(r *role, at place) {
	r.repeatable = map[callKey]*role{}
	l.readCall(r, at)
	r.readLastCalls(map[callKey]bool{})
}

func (l *Loader) readCall(r *role, at place) {
	s := r.Step
	r.caller = at.role
	r.below = map[callKey]*role{}
	entry := cmp.Or(r.from["tasks"], "main")
	marker := source.Join(r.Dir, "tasks/"+entry)
	if l.state.Stopped() || l.state.IsCycle(at.imports, marker, s.Where) {
		return
	}
	if l.content.IsFile(source.Join(r.Dir, "main.hcl")) && l.roleFile(r, "tasks", s.Where) == "" {
		l.errorf(s.Where, fmt.Sprintf("The role %s is written in HCL", r.Name), "Call it from a playbook in HCL.")
	}
	l.addRoot(r.Dir)
	at.role, at.parent = r, s
	at.imports = append(slices.Clip(at.imports), marker)

	r.own.RoleVars = l.roleVars(l.roleFile(r, "vars", s.Where), s.Where, 0)
	r.own.RoleDefaults = l.roleVars(l.roleFile(r, "defaults", s.Where), s.Where, 0)
	r.setVariables(playbook.Exports{})
	r.setMagic()

	meta, specs := l.roleMeta(r, s.Where)
	at.collections = l.names(meta.Child("collections"))
	if first := cmp.Or(r.collection, at.playbookCollection); first != "" {
		at.collections = append([]string{first}, at.collections...)
	}
	if !r.included {
		r.Once = !l.flag(s, meta.Child("allow_duplicates"), false)
	}
	if !r.Once {
		l.unique++
	}
	l.readDependencies(r, meta.Child("dependencies"), at)
	if spec := specs.Child(entry); !spec.IsNull() && !r.skipsSpec {
		owner := map[string]value.Value{
			"type": value.String("role"), "name": value.String(r.ShortName()), "path": value.String(absolute(r.Dir)),
		}
		s.Steps = append(s.Steps, l.validation(spec, entry, s.Vars, owner, at))
	}
	l.readRoleSteps(r, at)
}

func (l *Loader) readRoleSteps(r *role, at place) {
	s := r.Step
	if file := l.roleFile(r, "tasks", s.Where); file != "" {
		l.read(file, s.Where, func(tasks *value.Node) { s.Steps = append(s.Steps, l.tasks(tasks, at.inFile(file))...) })
	}
	if file := l.roleFile(r, "handlers", s.Where); file != "" {
		l.read(file, s.Where, func(handlers *value.Node) { r.handlers = append(r.handlers, l.handlers(handlers, at.inFile(file))...) })
	}
	// No later handler takes the place of one that has no name.
	if slices.ContainsFunc(r.handlers, func(handler *playbook.Step) bool { return handler.Nameless }) {
		l.unique++
	}
}

// setVariables layers a role's variables as Ansible does, given what its dependencies export.
func (r *role) setVariables(inherited playbook.Exports) {
	var ofCallers playbook.Exports
	for caller := r.caller; caller != nil; caller = caller.caller {
		ofCallers = playbook.Exports{RoleVars: playbook.Merged(caller.given, caller.own.RoleVars),
			RoleDefaults: caller.own.RoleDefaults}.With(ofCallers)
	}
	r.Vars = playbook.Merged(ofCallers.RoleVars, inherited.RoleVars, r.own.RoleVars, r.given)
	r.Defaults = playbook.Merged(inherited.RoleDefaults, ofCallers.RoleDefaults, r.own.RoleDefaults)
	r.exports = inherited.With(r.own)
}

func (r *role) setMagic() {
	short, collection := r.Name, value.Null()
	if r.collection != "" {
		short, collection = r.Name[len(r.collection)+1:], value.String(r.collection)
	}
	magic := map[string]value.Value{
		"role_name": value.String(short), "ansible_role_name": value.String(r.Name), "ansible_collection_name": collection,
		"role_uuid": value.String(fmt.Sprintf("%p", r)),
	}
	var names, paths []string
	for at := r; at.caller != nil; at = at.caller {
		if at.included {
			names = append(names, at.caller.Name)
			paths = append(paths, absolute(at.caller.Dir))
		}
	}
	if names != nil {
		magic["ansible_parent_role_names"] = value.Strings(names)
		magic["ansible_parent_role_paths"] = value.Strings(paths)
	}
	r.Magic = value.Consts(magic)
}

func absolute(dir string) string {
	if full, err := filepath.Abs(dir); err == nil {
		return full
	}
	return dir
}

func realPath(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return absolute(dir)
}
