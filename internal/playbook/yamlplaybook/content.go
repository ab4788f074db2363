package yamlplaybook

import (
	"slices"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/source"
)

// search is where a step looks for modules and plug-ins: in its roles, and then in all that has been read, the latest first.
func (l *Loader) search(at place) content.Search {
	search := content.Search{Collections: at.collections}
	for r := at.role; r != nil; r = r.caller {
		search.Roots = append(search.Roots, r.Dir)
	}
	for _, root := range slices.Backward(l.roots) {
		search.Roots = appendNew(search.Roots, root)
	}
	search.PlaybookDirs = appendNew([]string{at.baseDir}, l.book.Dir)
	search.PlaybookDirs = appendNew(search.PlaybookDirs, l.playbookDirs...)
	return search
}

// appendNew leaves out the folders that the list has already.
func appendNew(list []string, dirs ...string) []string {
	for _, dir := range dirs {
		if !slices.Contains(list, dir) {
			list = append(list, dir)
		}
	}
	return list
}

func (l *Loader) addPlaybookDir(dir string) {
	l.playbookDirs = appendNew(l.playbookDirs, dir)
	l.addRoot(dir)
}

// addRoot notes the folder of a playbook or a role, and the Python plug-ins in it. Those of the settings come with the first.
func (l *Loader) addRoot(root string) {
	if slices.Contains(l.roots, root) {
		return
	}
	for _, kind := range []content.Kind{content.Filter, content.Test, content.Lookup, content.Vars} {
		var dirs []string
		if len(l.roots) == 0 {
			dirs = slices.Clone(l.content.ConfiguredDirs(kind))
		}
		for _, dir := range append(dirs, source.Join(root, kind.Folder())) {
			l.notePlugins(kind, dir)
		}
	}
	l.roots = append(l.roots, root)
}

// notePlugins sees to it that nothing of ours runs in the place of a Python plug-in.
func (l *Loader) notePlugins(kind content.Kind, dir string) {
	for _, file := range l.content.PythonFiles(dir) {
		if kind == content.Vars {
			l.state.Add(cannotRun(source.Line(file, 0), "A vars plug-in cannot run",
				"The variables that it gives would be missing. Move them to group_vars, or to an inventory program."))
			return
		}
		for _, name := range l.content.PluginNames(kind, file) {
			l.Env.AddPythonPlugin(string(kind), name, file)
		}
	}
}
