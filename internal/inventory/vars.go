package inventory

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// varDir is the group_vars and host_vars of one folder.
type varDir struct {
	// path is absolute. ofInventory is false for the playbook's folder.
	path          string
	ofInventory   bool
	groups, hosts map[string][]value.Vars
	// paths and problems are by group, since group_by may yet make a group that is not there at first.
	paths    map[string]string
	problems map[string]source.Problems
}

func varExtensions() []string { return []string{"", ".yml", ".yaml", ".json", ".hcl"} }

func (l *loader) readVarDir(dir string) *varDir {
	d := &varDir{groups: map[string][]value.Vars{}, hosts: map[string][]value.Vars{}, problems: map[string]source.Problems{}}
	d.path, _ = filepath.Abs(dir)
	d.paths = l.varEntries(filepath.Join(dir, "group_vars"))
	for _, name := range slices.Sorted(maps.Keys(d.paths)) {
		var problems source.Problems
		d.groups[name], problems = l.readVarPath(d.paths[name], 0)
		if l.groups[name] != nil {
			l.problems = append(l.problems, problems...)
		} else {
			d.problems[name] = problems
		}
	}
	paths := l.varEntries(filepath.Join(dir, "host_vars"))
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		layers, problems := l.readVarPath(paths[name], 0)
		d.hosts[name] = layers
		if l.hosts[name] != nil || isLocalName(name) {
			l.problems = append(l.problems, problems...)
		}
	}
	return d
}

func isBackup(name string) bool {
	return name[0] == '.' || name[0] == '#' || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".bak", ".orig", ".md", ".txt", ".swp"}, filepath.Ext(name))
}

// varEntries picks one file or folder for each name. Like Ansible, it takes the first spelling that exists.
func (l *loader) varEntries(dir string) map[string]string {
	entries, err := os.ReadDir(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		l.fail(dir, 0, err)
	}
	paths := map[string]string{}
	for _, ext := range varExtensions() {
		for _, entry := range entries {
			name, ok := strings.CutSuffix(entry.Name(), ext)
			hasLaterExtension := ext == "" && slices.Contains(varExtensions()[1:], filepath.Ext(name))
			if !ok || isBackup(entry.Name()) || hasLaterExtension {
				continue
			}
			path := filepath.Join(dir, entry.Name())
			if first, twice := paths[name]; twice {
				l.problems = append(l.problems,
					source.Warnf(source.Line(path, 0), "This file is not read", "As in Ansible, only %s counts for %q.", first, name))
			} else {
				paths[name] = path
			}
		}
	}
	return paths
}

func (l *loader) readVarPath(path string, depth int) (layers []value.Vars, problems source.Problems) {
	if l.ctx.Err() != nil {
		return nil, nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		vars, problems := readVars(l.env, path)
		return []value.Vars{vars}, problems
	}
	if depth > maxFolderDepth {
		return nil, source.At(source.Line(path, 0), errDeepFolders)
	}
	entries, err := os.ReadDir(path)
	problems = source.At(source.Line(path, 0), err)
	for _, entry := range entries {
		if errors.Is(problems, errDeepFolders) {
			break
		}
		if !isBackup(entry.Name()) && slices.Contains(varExtensions(), filepath.Ext(entry.Name())) {
			more, found := l.readVarPath(filepath.Join(path, entry.Name()), depth+1)
			layers = append(layers, more...)
			problems = append(problems, found...)
		}
	}
	return layers, problems
}

// CheckGroupVars reports the group_vars that match no group, and mistakes in those whose group came late.
// With groupsPending, more groups may come, so only mistakes are reported.
func (inv *Inventory) CheckGroupVars(groupsPending bool) source.Problems {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	var problems source.Problems
	for _, dir := range inv.varDirs {
		for _, name := range slices.Sorted(maps.Keys(dir.problems)) {
			if inv.groups[name] != nil || groupsPending {
				problems = append(problems, dir.problems[name]...)
				continue
			}
			problems = append(problems, source.Warnf(source.Line(dir.paths[name], 0),
				fmt.Sprintf("group_vars for %q match no group", name),
				"These variables reach no host. %s", source.Suggest(name, inv.groupOrder)))
		}
	}
	return problems
}

func markSecret(node *value.Node) { node.Secret = true }

// readVars reads a file of variables: YAML, JSON or HCL, plain or in a vault.
func readVars(env *eval.Env, name string) (vars value.Vars, problems source.Problems) {
	text, err := env.Files.Text(name)
	if err != nil {
		return nil, source.At(source.Line(name, 0), err)
	}
	if filepath.Ext(name) == ".hcl" {
		vars, problems = hclexpr.ParseVars(name, text, env.FunctionNames())
	} else {
		vars, problems = mapOfVars(value.ParseYAML(name, text))
	}
	if !env.Files.IsSecret(name) {
		return vars, problems
	}
	for _, node := range vars {
		node.Walk(markSecret)
	}
	return vars, problems.Conceal(name)
}

func mapOfVars(node *value.Node, problems source.Problems) (value.Vars, source.Problems) {
	if node.Form != value.MapForm && !node.IsNull() {
		problems = append(problems, source.Errorf(node.Where, "Variables must be a map",
			"Write one \"name: value\" on each line; this is %s.", node.Raw().Describe()))
	}
	return node.Vars(), problems
}
