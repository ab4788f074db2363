package eval

import (
	"fmt"
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// fileSet is Terraform's: the files below a folder that match a pattern, by their names from there, sorted.
func (s *Scope) fileSet(a funcs.Args) (value.Value, error) {
	dir, err := s.Files().Find(s.Dirs("files"), a.Text("path"))
	if err != nil {
		return value.Null(), err
	}
	names, err := doublestar.Glob(folder{s.Files(), dir}, a.Text("pattern"), doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return value.Null(), fmt.Errorf("cannot list %q in %s: %w", a.Text("pattern"), dir, err)
	}
	return value.Strings(slices.Sorted(slices.Values(names))), nil
}

// folder is a folder on disk, or a built-in one, as an fs.FS.
type folder struct {
	files *source.Files
	dir   string
}

func (f folder) Open(name string) (fs.File, error) {
	return f.files.Open(source.Join(f.dir, "./"+name))
}
