package hclplaybook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
)

// RoleDirs lists where roles are looked for, from a playbook in dir.
func (l *Loader) RoleDirs(dir string) []string {
	dirs := []string{source.Join(dir, "roles")}
	if source.IsBuiltin(dir) {
		dirs = nil
	}
	return slices.Concat(dirs, l.RolesPath, []string{source.BuiltinPrefix + "roles"})
}

// FindRole returns a role's folder, or the names of the roles that there are.
func (l *Loader) FindRole(dirs []string, name string) (found string, known []string) {
	if dir := l.roleDir(dirs, name); dir != "" {
		return dir, nil
	}
	for _, dir := range dirs {
		entries, _ := l.Env.Files.ReadDir(dir)
		for _, entry := range entries {
			if l.roleDir([]string{dir}, entry.Name()) != "" && !slices.Contains(known, entry.Name()) {
				known = append(known, entry.Name())
			}
		}
	}
	return "", known
}

// roleDir is "" for a role that none of dirs has.
func (l *Loader) roleDir(dirs []string, name string) string {
	for _, dir := range dirs {
		if _, err := l.Env.Files.Stat(source.Join(dir, name+"/main.hcl")); err == nil {
			return source.Join(dir, name)
		}
	}
	return ""
}

func (f *file) role(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	s := f.step(playbook.RoleStep, block, parent, "state", "id")
	f.noBlocks(block)
	role := &playbook.Role{
		Name: s.Name, Step: s, ID: f.expression(block.Body, "id"), State: f.expression(block.Body, "state"),
		Variables: &playbook.Variables{},
	}
	s.Role = role
	dirs := f.roleDirsOf(parent.Play)
	var known []string
	role.Dir, known = f.FindRole(dirs, s.Name)
	if role.Dir == "" && f.fillFromYAML(block, s) {
		return s
	}
	if role.Dir == "" {
		f.Errorf(block.DefRange(), fmt.Sprintf("Unknown role %q", s.Name),
			"A role is a folder with a main.hcl or a tasks/main.yml, in %s. %s",
			strings.Join(dirs, " or "), source.SuggestOrList(s.Name, known))
		return s
	}
	if parent.Role == nil && f.isSwitchedOff(block, role.Dir) {
		f.leaveUnread(s)
	} else {
		f.readRole(s)
	}
	return s
}

// fillFromYAML reads the role of a step if there is one of that name in YAML.
func (f *file) fillFromYAML(block *hclsyntax.Block, s *playbook.Step) (found bool) {
	if f.NewYAML == nil || f.including != nil {
		return false
	}
	found = f.yaml().FillRole(s)
	if found && (s.Role.State != nil || s.Role.ID != nil) {
		f.Errorf(block.DefRange(), "A role in YAML takes no state and no id", "Nothing records what it has applied.")
	}
	return found
}

func (l *Loader) roleDirsOf(play *playbook.Play) []string {
	dirs := l.RoleDirs(l.book.Dir)
	if own := source.Join(play.Dir, "roles"); !source.IsBuiltin(own) && own != dirs[0] {
		dirs = append([]string{own}, dirs...)
	}
	return dirs
}

// readRole fills the step of a role whose folder has been found.
func (l *Loader) readRole(s *playbook.Step) {
	role := s.Role
	whole := l.variablesDir(s.Name, role.Dir)
	role.Variables = l.RoleVariables(whole)
	if whole != role.Dir {
		role.Whole = whole
	}
	if l.including == nil {
		s.Play.Roles = append(s.Play.Roles, role)
	}
	l.read(source.Join(role.Dir, "main.hcl"), s.Where, l.namespace(whole), func(main *file, body *hclsyntax.Body) {
		main.attributes(body, "a role's main.hcl")
		s.Steps = main.children(body, s, "a role's main.hcl", "handler", "locals")
	})
}

// variablesDir lets a part of a role, such as "kubeadm/leave/clean", share the variables of the whole unless it has its own.
func (l *Loader) variablesDir(name, dir string) string {
	if !strings.Contains(name, "/") || l.declaresVariables(dir) {
		return dir
	}
	for range strings.Count(name, "/") {
		dir = source.Dir(dir)
	}
	return dir
}

func (l *Loader) declaresVariables(dir string) bool { return len(l.RoleVariables(dir).List) > 0 }

// RoleVariables reads a folder's variables.hcl and variables/*.hcl, once.
func (l *Loader) RoleVariables(dir string) *playbook.Variables {
	if known := l.variables[dir]; known != nil {
		return known
	}
	variables := &playbook.Variables{}
	for _, name := range variableFiles(l.Env.Files, dir) {
		l.read(name, source.Position{}, l.namespace(dir), func(f *file, body *hclsyntax.Body) {
			f.attributes(body, "variables.hcl")
			f.typeBlocks(body)
			for _, block := range body.Blocks {
				switch {
				case !f.isOneOf(block, "variables.hcl", "variable", "locals", "type"):
				case block.Type == "locals":
					f.locals(block)
				case block.Type == "variable":
					f.variable(block, variables)
				}
			}
		})
	}
	if l.variables == nil {
		l.variables = map[string]*playbook.Variables{}
	}
	l.variables[dir] = variables
	return variables
}

func variableFiles(files *source.Files, dir string) (names []string) {
	if _, err := files.Stat(source.Join(dir, "variables.hcl")); err == nil {
		names = append(names, source.Join(dir, "variables.hcl"))
	}
	entries, _ := files.ReadDir(source.Join(dir, "variables"))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".hcl") && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, source.Join(dir, "variables/"+entry.Name()))
		}
	}
	return names
}
