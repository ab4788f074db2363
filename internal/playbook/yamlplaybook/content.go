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
	own := search.Roots
	for _, root := range slices.Backward(l.roots) {
		if !slices.Contains(own, root) {
			search.Roots = append(search.Roots, root)
		}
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
	l.Catalog.Plugins.AddPlaybookDir(dir)
	l.addRoot(dir)
}

// addRoot notes the folder of a playbook or a role, and the Python plug-ins in it.
func (l *Loader) addRoot(root string) {
	if slices.Contains(l.roots, root) {
		return
	}
	l.roots = append(l.roots, root)
	l.Catalog.Plugins.AddRoot(root)
	l.warnOfCallbacks(source.Join(root, content.Callback.Folder()))
	if l.Catalog.Plugins.IsTooLate(content.Vars) {
		for _, file := range l.content.PythonFiles(source.Join(root, content.Vars.Folder())) {
			l.state.Add(cannotRun(source.Line(file, 0), "A vars plug-in cannot run",
				"Its role is included after the hosts have their variables. Move it to vars_plugins beside the playbook."))
		}
	}
}

func (l *Loader) warnOfCallbacks(dirs ...string) {
	for _, dir := range dirs {
		for _, file := range l.content.PythonFiles(dir) {
			l.warn(source.Line(file, 0), "A callback plug-in is not run", "To follow a run from a program, use --output json.")
		}
	}
}
