package release

import (
	"path/filepath"
	"slices"

	"github.com/runner/runner/internal/ansible/content"
)

// InFolder returns the version of the ansible-core in a folder, or "".
func InFolder(dir string) string {
	version := content.Core{Dir: dir}.Version()
	if version == "0.0" {
		return ""
	}
	return version
}

// OnPath returns the version of the Ansible on PATH, or "". Starting Python would slow every run,
// so askPython is called only if the folders beside the program do not tell.
func OnPath(askPython func() string) string {
	program := content.Script()
	if program == "" {
		return ""
	}
	dirs, _ := filepath.Glob(filepath.Join(filepath.Dir(program), "..", "lib", "python3*", "*-packages", "ansible"))
	var versions []string
	for _, dir := range dirs {
		versions = append(versions, InFolder(dir))
	}
	versions = slices.Compact(versions)
	if len(versions) == 1 && versions[0] != "" {
		return versions[0]
	}
	return askPython()
}
