package job

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// podFiles is what a Job's pods find below workDir.
type podFiles struct {
	// sources maps each file's place in the pod to its place here.
	sources map[string]string
	// args names the inventories, and playbook and config those two files, as a pod sees them.
	args             []string
	playbook, config string
	// leftOut lists the files that the playbook reads, and that have no place in the pod.
	leftOut []string
	err     error
}

var (
	variableFolders = []string{"group_vars", "host_vars"}
	// These are taken whole, since a run may choose among their files by what it finds on a host.
	playbookFolders = append([]string{"roles", "templates", "files", "tasks", "handlers", "vars"}, variableFolders...)
)

func (j Job) files() *podFiles {
	f := &podFiles{sources: map[string]string{}, playbook: j.Playbook}
	for i, name := range j.Inventories {
		f.args = append(f.args, "-i", f.addInventory(name, strings.TrimSuffix(fmt.Sprintf("inventory-%d", i), "-0")))
	}
	root := "."
	if !source.IsBuiltin(j.Playbook) {
		root = f.addPlaybook(j.Playbook, f.lacking(j.FilesRead))
	}
	for _, name := range f.lacking(j.FilesRead) {
		if rest, ok := source.Below(root, name); ok {
			f.add(name, path.Join("playbook", rest))
		} else {
			f.leftOut = append(f.leftOut, name)
		}
	}
	if rest, ok := source.Below(root, j.Config); ok && j.Config != "" {
		f.config = path.Join(workDir, "playbook", rest)
	}
	return f
}

// add takes a file or a folder, if it is there.
func (f *podFiles) add(from, to string) {
	f.err = errors.Join(f.err, filepath.WalkDir(from, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if err == nil && !entry.IsDir() {
			rest, _ := filepath.Rel(from, name)
			f.sources[path.Join(to, rest)] = name
		}
		return err
	}))
}

// addWithNeighbors returns the file's name in the pod.
func (f *podFiles) addWithNeighbors(file, to string, neighbors []string) string {
	for _, name := range append([]string{filepath.Base(file)}, neighbors...) {
		f.add(filepath.Join(filepath.Dir(file), name), path.Join(to, name))
	}
	return path.Join(workDir, to, filepath.Base(file))
}

// addInventory leaves a list of hosts as it is.
func (f *podFiles) addInventory(name, to string) string {
	switch info, err := os.Stat(name); {
	case err != nil:
		return name
	case info.IsDir():
		f.add(name, to)
		return path.Join(workDir, to)
	}
	return f.addWithNeighbors(name, to, variableFolders)
}

// addPlaybook returns the folder that stands for "playbook" in the pod. That is the playbook's own,
// or else the working folder, so that a path such as ../roles leads to the same place there.
func (f *podFiles) addPlaybook(book string, read []string) (root string) {
	dir, to := filepath.Dir(book), "playbook"
	root = dir
	readsAbove := slices.ContainsFunc(read, func(name string) bool {
		_, inOwn := source.Below(dir, name)
		_, inWorking := source.Below(".", name)
		return inWorking && !inOwn
	})
	if rest, ok := source.Below(".", dir); ok && readsAbove {
		root = "."
		to = path.Join(to, rest)
	}
	neighbors := slices.Clone(playbookFolders)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if slices.Contains([]string{".hcl", ".j2", ".tpl"}, filepath.Ext(entry.Name())) {
			neighbors = append(neighbors, entry.Name())
		}
	}
	f.playbook = f.addWithNeighbors(book, to, neighbors)
	return root
}

// lacking returns the files that have no place in the pod yet.
func (f *podFiles) lacking(names []string) []string {
	placed := map[string]bool{}
	for _, name := range f.sources {
		placed[absolute(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return source.IsBuiltin(name) || placed[absolute(name)] })
}

func absolute(name string) string {
	whole, _ := filepath.Abs(name)
	return whole
}
