package yamlplaybook

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// roleDirs lists where roles are looked for. beside is the folder of a role that depends on the one that is wanted.
func (l *Loader) roleDirs(at place, beside string) []string {
	dirs := slices.Concat([]string{source.Join(at.baseDir, "roles")}, l.RolesPath, l.Settings.RolesPath)
	if beside != "" {
		dirs = append(dirs, source.Dir(beside))
	}
	return slices.Compact(append(dirs, at.baseDir, "."))
}

// findRole gives a role its folder, and its collection if it has one.
func (l *Loader) findRole(r *role, at place, beside string) bool {
	found, ok := l.content.Role(r.Name, l.roleDirs(at, beside), l.search(at))
	if ok {
		r.Name, r.Dir, r.collection = found.Name, found.Dir, found.Collection
	}
	return ok
}

func (l *Loader) unknownRole(name string, where source.Position, at place) {
	var known []string
	dirs := l.roleDirs(at, "")
	for _, dir := range dirs[:len(dirs)-1] {
		entries, _ := l.Env.Files.ReadDir(dir)
		for _, entry := range entries {
			known = append(known, entry.Name())
		}
	}
	hint := source.Suggest(name, known)
	if l.content.IsFile(source.BuiltinPrefix + "roles/" + name + "/main.hcl") {
		hint = "The built-in roles are called from HCL."
	}
	l.errorf(where, fmt.Sprintf("The role '%s' was not found", name), "It is not in %s, nor in an installed collection. %s",
		strings.Join(dirs, ", "), cmp.Or(hint, "ansible-galaxy installs roles."))
}

// roleFile finds main, or the file that a *_from option names, in one of a role's folders. It is "" if there is none.
func (l *Loader) roleFile(r *role, folder string, where source.Position) string {
	from, dir := r.from[folder], source.Join(r.Dir, folder)
	extensions := []string{".yml", ".yaml", ".json", ""}
	if from != "" {
		extensions = append([]string{""}, extensions...)
	}
	mayBeFolder := folder == "vars" || folder == "defaults"
	for _, extension := range extensions {
		name := source.Join(dir, cmp.Or(from, "main")+extension)
		exists := l.content.IsFile(name) || mayBeFolder && l.content.IsDir(name)
		if !exists {
			continue
		}
		if inside, err := filepath.Rel(dir, name); err != nil || !filepath.IsLocal(inside) {
			l.errorf(where, fmt.Sprintf("Failed loading '%s' for role (%s) as it is not inside the expected role path", from, r.Name), "")
			return ""
		}
		return name
	}
	if from != "" {
		l.errorf(where, fmt.Sprintf("Could not find specified file in role: %s/%s", folder, from), "The role is in %s.", r.Dir)
	}
	return ""
}

// roleVars reads a file of variables, or all those in a folder. The depth is bounded, since a link may lead back up.
func (l *Loader) roleVars(name string, where source.Position, depth int) value.Vars {
	const maxDepth = 5
	if name == "" || depth > maxDepth || l.state.Stopped() {
		return nil
	}
	if !l.content.IsDir(name) {
		return l.varsFile(name, where)
	}
	var layers []value.Vars
	entries, _ := l.Env.Files.ReadDir(name)
	for _, entry := range entries {
		base := entry.Name()
		isHidden := base[0] == '.' || strings.HasSuffix(base, "~")
		if !isHidden && (path.Ext(base) == "" || hasYAMLExtension(base)) {
			layers = append(layers, l.roleVars(source.Join(name, base), where, depth+1))
		}
	}
	return playbook.Merged(layers...)
}

// roleMeta reads meta/main.yml, and finds the role's argument specs there or in a file of their own.
func (l *Loader) roleMeta(r *role, where source.Position) (meta, specs *value.Node) {
	if file := l.roleFile(r, "meta", where); file != "" {
		l.read(file, where, func(node *value.Node) {
			known := append(slices.Clone(l.keywordsOf("role")), "allow_duplicates", "argument_specs", "dependencies", "galaxy_info")
			if !node.IsNull() && l.isMapOf(node, "role's meta/main.yml", known...) {
				meta = node
			}
		})
	}
	specs = meta.Child("argument_specs")
	for _, extension := range []string{".json", ".yaml", ".yml"} {
		if file := source.Join(r.Dir, "meta/argument_specs"+extension); l.content.IsFile(file) {
			l.read(file, where, func(node *value.Node) { specs = node.Child("argument_specs") })
		}
	}
	return meta, specs
}

// validation is the task that checks variables against an argument spec. owner says whose they are.
func (l *Loader) validation(spec *value.Node, entry string, provided value.Vars, owner map[string]value.Value, at place) *playbook.Step {
	where, name := spec.Where, fmt.Sprintf("Validating arguments against arg spec '%s'", entry)
	if about := spec.Child("short_description"); !about.IsNull() {
		name += " - " + about.Value.Text()
	}
	owner["argument_spec_name"] = value.String(entry)
	return l.taskOrBlock(mapNode(where, map[string]*value.Node{
		"name": textNode(name, where), "tags": textNode("always", where),
		"ansible.builtin.validate_argument_spec": mapNode(where, map[string]*value.Node{
			"argument_spec": withoutDocs(spec.Child("options"), where), "provided_arguments": mapNode(where, provided),
			"validate_args_context": value.Const(value.Object(owner)),
		}),
	}), at)
}

// withoutDocs drops the descriptions of options, whose examples may look like Jinja.
func withoutDocs(options *value.Node, where source.Position) *value.Node {
	if options.IsNull() {
		return mapNode(where, nil)
	}
	if options.Form != value.MapForm {
		return options
	}
	plain := without(options)
	for i, option := range plain.Items {
		if option.Form != value.MapForm {
			continue
		}
		plain.Items[i] = without(option, "description")
		if at := slices.Index(plain.Items[i].KeyNames(), "options"); at >= 0 {
			plain.Items[i].Items[at] = withoutDocs(option.Child("options"), where)
		}
	}
	return plain
}
