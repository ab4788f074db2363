package reference

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
)

// Roles lists the roles by name, those in HCL and those in YAML.
func (l *Library) Roles() (names []string) {
	for _, dir := range l.dirs {
		entries, _ := l.loader.Env.Files.ReadDir(dir)
		for _, entry := range entries {
			if l.RoleFile(entry.Name()) != "" {
				names = append(names, entry.Name())
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// findRole returns a role's folder and the file in it that holds its tasks, or nothing.
func (l *Library) findRole(name string) (dir, file string) {
	for _, dir := range l.dirs {
		for _, file := range []string{"main.hcl", "tasks/main.yml", "tasks/main.yaml"} {
			if _, err := l.loader.Env.Files.Stat(source.Join(dir, name+"/"+file)); err == nil {
				return source.Join(dir, name), file
			}
		}
	}
	return "", ""
}

// RoleFile is the file that holds a role's tasks. It is "" if there is no such role.
func (l *Library) RoleFile(name string) string { return source.Join(l.findRole(name)) }

// roleNamed prefers a role that is called "common" to the entry of that name.
func (l *Library) roleNamed(name string) (Entry, bool) {
	if dir, file := l.findRole(name); dir != "" {
		return l.roleEntry(name, dir, file), true
	}
	if name == common {
		return l.roleEntry(name, source.BuiltinPrefix+"roles", "variables.hcl"), true
	}
	return Entry{}, false
}

// roleEntry takes the summary from the comment that opens a file.
func (l *Library) roleEntry(name, dir, file string) Entry {
	entry := Entry{Name: name}
	text, _ := l.loader.Env.Files.Text(source.Join(dir, file))
	for line := range strings.Lines(strings.TrimPrefix(string(text), "---\n")) {
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "# ")
		if !ok {
			break
		}
		entry.Summary = strings.TrimSpace(entry.Summary + " " + comment)
	}
	for _, v := range l.variablesIn(dir) {
		entry.Items = append(entry.Items, VariableItem(v))
	}
	return entry
}

// Variables lists the variables of some roles, or of all, but not those that a role keeps to itself.
func (l *Library) Variables(roles ...string) []*eval.Variable {
	if len(roles) == 0 {
		roles = l.Roles()
	}
	all := l.variablesIn(source.BuiltinPrefix + "roles")
	for _, name := range roles {
		dir, _ := l.findRole(name)
		all = append(all, l.variablesIn(dir)...)
	}
	return all
}

func (l *Library) variablesIn(dir string) []*eval.Variable {
	if _, known := l.variables[dir]; !known {
		l.variables[dir] = slices.Clip(l.readVariables(dir))
	}
	return l.variables[dir]
}

func (l *Library) readVariables(dir string) []*eval.Variable {
	all := slices.Clone(l.loader.RoleVariables(dir).List)
	for _, file := range []string{"defaults/main.yml", "defaults/main.yaml"} {
		node, problems := l.loader.Env.ReadVars(source.Join(dir, file))
		if node == nil || problems.Err() != nil {
			continue
		}
		defaults := node.Vars()
		for _, name := range slices.Sorted(maps.Keys(defaults)) {
			written := defaults[name]
			all = append(all, &eval.Variable{Name: name, Where: written.Where, Default: written, TypeText: "any", DefaultText: written.Raw().JSON()})
		}
	}
	return slices.DeleteFunc(all, func(v *eval.Variable) bool { return strings.HasPrefix(v.Name, "_") })
}

// VariableItem describes a variable.
func VariableItem(v *eval.Variable) Item {
	return Item{v.Name, v.TypeText, cmp.Or(v.DefaultText, "required"), v.Description}
}
