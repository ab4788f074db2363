package yamlplaybook

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

func (l *Loader) collectionPaths(at place) []string {
	return slices.Compact(slices.Concat([]string{source.Join(at.baseDir, "collections"), source.Join(l.book.Dir, "collections")},
		l.Settings.CollectionsPath))
}

var fullName = regexp.MustCompile(`^(\w+\.\w+)\.([\w.-]+)$`)

// collectionDir returns the folder of an installed collection, or "".
func (l *Loader) collectionDir(collection string, at place) string {
	for _, root := range l.collectionPaths(at) {
		if path.Base(root) != "ansible_collections" {
			root = source.Join(root, "ansible_collections")
		}
		if dir := source.Join(root, strings.Replace(collection, ".", "/", 1)); l.isDir(dir) {
			return dir
		}
	}
	return ""
}

func (l *Loader) isDir(name string) bool {
	info, err := l.Env.Files.Stat(name)
	return err == nil && info.IsDir()
}

func (l *Loader) isFile(name string) bool {
	info, err := l.Env.Files.Stat(name)
	return err == nil && !info.IsDir()
}

// isInGroup reports whether a module is in one of the action_groups of a collection.
func (l *Loader) isInGroup(m *module.Module, a action, group string, at place, depth int) bool {
	if group == "k8s" || group == "kubernetes.core.k8s" {
		return slices.ContainsFunc(append([]string{a.name}, m.Aliases...),
			func(name string) bool { return strings.HasPrefix(name, "kubernetes.core.k8s") })
	}
	parts := fullName.FindStringSubmatch(group)
	if parts == nil {
		// Ansible has these short names for groups of the collections that were once a part of it.
		collection := map[string]string{"aws": "amazon.aws", "docker": "community.docker", "os": "openstack.cloud",
			"acme": "community.crypto"}[group]
		parts = []string{group, collection, group}
	}
	dir := l.collectionDir(parts[1], at)
	if dir == "" || depth > maxFileChain {
		return false
	}
	runtime, _ := l.Env.ReadYAML(source.Join(dir, "meta/runtime.yml"))
	for _, member := range oneOrMore(runtime.Child("action_groups").Child(parts[2])) {
		name := member.Value.AsString()
		if name == a.name || parts[1]+"."+name == a.name || parts[1]+"."+name == m.Name {
			return true
		}
		for _, other := range oneOrMore(member.Child("metadata").Child("extend_group")) {
			if name = other.Value.AsString(); !fullName.MatchString(name) {
				name = parts[1] + "." + name
			}
			if name != group && l.isInGroup(m, a, name, at, 2*depth+1) {
				return true
			}
		}
	}
	return false
}

// addRoot notes the folder of a playbook or a role, and the Python plug-ins in it.
func (l *Loader) addRoot(dir string) {
	if slices.Contains(l.roots, dir) {
		return
	}
	l.roots = append(l.roots, dir)
	for _, kind := range []string{"filter", "test", "lookup"} {
		l.notePlugins(kind, source.Join(dir, kind+"_plugins"))
	}
	if plugins := source.Join(dir, "vars_plugins"); len(l.pythonFiles(plugins)) > 0 {
		l.problems = append(l.problems, cannotRun(source.Line(l.pythonFiles(plugins)[0], 0), "A vars plug-in cannot run",
			"The variables that it gives would be missing. Move them to group_vars, or to an inventory program."))
	}
}

func (l *Loader) pythonFiles(dir string) (files []string) {
	entries, _ := l.Env.Files.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".py") && entry.Name() != "__init__.py" {
			files = append(files, source.Join(dir, entry.Name()))
		}
	}
	return files
}

var (
	pluginTable = regexp.MustCompile(`(?s)def (?:filters|tests)\(.*?(?:\n\s*(?:def|class) |\z)`)
	pluginName  = regexp.MustCompile(`['"](\w+)['"]\s*:|[(,]\s*(\w+)\s*=`)
)

// notePlugins finds the names that Python plug-ins define, so that none of ours with the same name runs in their place.
func (l *Loader) notePlugins(kind, dir string) {
	for _, file := range l.pythonFiles(dir) {
		if kind == "lookup" {
			l.Env.AddPythonPlugin(kind, strings.TrimSuffix(path.Base(file), ".py"), file)
			continue
		}
		text, _ := l.Env.Files.Bytes(file)
		for _, match := range pluginName.FindAllSubmatch(pluginTable.Find(text), -1) {
			l.Env.AddPythonPlugin(kind, string(match[1])+string(match[2]), file)
		}
	}
}
