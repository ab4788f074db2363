// Package scaffold writes files for users: a new project, and formatted HCL.
package scaffold

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed all:project
var project embed.FS

// Init writes a commented inventory and playbook into dir, and returns their names. It overwrites nothing.
func Init(dir string) (names []string, err error) {
	files, _ := fs.Sub(project, "project")
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		names = append(names, filepath.Join(dir, name))
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists already, so nothing was written", filepath.Join(dir, name))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return names, os.CopyFS(dir, files)
}
