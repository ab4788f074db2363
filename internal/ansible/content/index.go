// Package content is the one index of what the user has for Ansible: roles, collections, modules, module_utils and plug-ins.
// It says where a thing is. Reading or running it is left to the caller.
package content

import (
	"slices"
	"sync"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/source"
)

// Index finds the content of one run. It may be used from several goroutines.
type Index struct {
	Files *source.Files
	// Settings and Core are called only when they are needed, since a run may need neither. Each gives the same every time.
	Settings func() *config.Settings
	Core     func() (Core, error)

	// folders has the plug-ins of each folder by name, and runtimes each runtime.yml.
	folders  once.Map[string, map[string]string]
	runtimes once.Map[string, *outline]
	// inUse holds the files and folders that NoteInUse has heard of.
	inUse sync.Map
}

// Search is the place from which something is looked for. Folders that do not exist are passed over.
type Search struct {
	// Roots are the folders of the roles and playbooks, nearest first. They may hold library/, module_utils/ and plug-ins.
	Roots []string
	// PlaybookDirs are those of the playbooks alone, which may hold collections/ too.
	PlaybookDirs []string
	// Collections is the keyword of that name, after the role's own collection.
	Collections []string
}

func below(dirs []string, name string) (inner []string) {
	for _, dir := range dirs {
		inner = append(inner, source.Join(dir, name))
	}
	return inner
}

// ModuleUtils lists the folders that add to ansible.module_utils, nearest first.
func (x *Index) ModuleUtils(in Search) []string {
	dirs := append(below(in.Roots, "module_utils"), x.Settings().ModuleUtils...)
	return slices.DeleteFunc(dirs, func(dir string) bool { return !x.IsDir(dir) })
}

// IsDir reports whether there is a folder of that name.
func (x *Index) IsDir(name string) bool {
	info, err := x.Files.Stat(name)
	return err == nil && info.IsDir()
}

// IsFile reports whether there is something of that name that is no folder.
func (x *Index) IsFile(name string) bool {
	info, err := x.Files.Stat(name)
	return err == nil && !info.IsDir()
}
