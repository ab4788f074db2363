// Package source reads the files that users write and reports mistakes in them, with excerpts.
package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
)

// BuiltinPrefix starts the name of a file that is embedded in the binary.
const BuiltinPrefix = "builtin:"

// MaxSize is the most that is read into memory from one file.
const MaxSize = 16 << 20

// Files reads from disk and from the embedded files, and keeps texts for excerpts.
type Files struct {
	// Vault, if set, opens encrypted files, and OnSecret hears of what Read found in one.
	Vault    Vault
	OnSecret func(content string)

	builtin fs.FS
	mu      sync.Mutex
	texts   map[string][]byte
	// opened holds the names of the files that were read, secret those of vaults, and pending what check mode left unwritten.
	opened, secret, pending sync.Map
	anyPending              atomic.Bool
	held                    atomic.Pointer[heldFiles]
}

// NewFiles returns a reader that finds "builtin:" names in builtin.
func NewFiles(builtin fs.FS) *Files {
	return &Files{builtin: builtin, texts: map[string][]byte{}}
}

// Sibling returns a reader of the same files and vaults, which has read nothing yet and registers no secret.
func (f *Files) Sibling() *Files {
	sibling := NewFiles(f.builtin)
	sibling.Vault = f.Vault
	return sibling
}

// IsBuiltin reports whether name is an embedded file.
func IsBuiltin(name string) bool { return strings.HasPrefix(name, BuiltinPrefix) }

// Join resolves name against dir, unless name stands on its own.
func Join(dir, name string) string {
	name = ExpandHome(name)
	switch {
	case IsBuiltin(name) || filepath.IsAbs(name):
		return name
	case IsBuiltin(dir):
		return BuiltinPrefix + path.Join(dir[len(BuiltinPrefix):], name)
	}
	return filepath.Join(dir, name)
}

// Dir returns the folder that holds name.
func Dir(name string) string {
	if IsBuiltin(name) {
		return BuiltinPrefix + path.Dir(name[len(BuiltinPrefix):])
	}
	return filepath.Dir(name)
}

// Below returns the way from dir to name, if that stays inside dir. Either may be relative to the working folder.
func Below(dir, name string) (rest string, ok bool) {
	dir, errDir := filepath.Abs(dir)
	name, errName := filepath.Abs(name)
	rest, err := filepath.Rel(dir, name)
	return rest, errors.Join(errDir, errName, err) == nil && filepath.IsLocal(rest)
}

// ExpandHome replaces a leading "~" with this user's home folder.
func ExpandHome(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return home + name[1:]
		}
	}
	return name
}

// Open opens a file for streaming.
func (f *Files) Open(name string) (file fs.File, err error) {
	if rest, ok := strings.CutPrefix(name, BuiltinPrefix); ok {
		file, err = f.builtin.Open(rest)
	} else {
		file, err = os.Open(name)
	}
	if err == nil {
		f.opened.LoadOrStore(name, true)
	}
	return file, err
}

// Opened lists the files that have been read so far.
func (f *Files) Opened() (names []string) {
	for name := range f.opened.Range {
		names = append(names, name.(string))
	}
	return names
}

// Stat describes a file, following links.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	if rest, ok := strings.CutPrefix(name, BuiltinPrefix); ok {
		return fs.Stat(f.builtin, rest)
	}
	if held := f.held.Load(); held != nil {
		return held.infos.Get(name, func() (fs.FileInfo, error) { return os.Stat(name) })
	}
	return os.Stat(name)
}

// ReadDir lists a folder in name order.
func (f *Files) ReadDir(name string) ([]fs.DirEntry, error) {
	if rest, ok := strings.CutPrefix(name, BuiltinPrefix); ok {
		return fs.ReadDir(f.builtin, rest)
	}
	return os.ReadDir(name)
}

// Find returns the first place among dirs where name exists.
func (f *Files) Find(dirs []string, name string) (string, error) {
	for _, dir := range dirs {
		candidate := Join(dir, name)
		if _, err := f.Stat(candidate); err == nil {
			return candidate, nil
		}
		if _, ok := f.pendingContent(candidate); ok {
			return candidate, nil
		}
	}
	var near []string
	for _, dir := range dirs {
		entries, _ := f.ReadDir(Dir(Join(dir, name)))
		for _, entry := range entries {
			near = append(near, path.Join(path.Dir(name), entry.Name()))
		}
	}
	where := ""
	if !filepath.IsAbs(name) {
		where = " (looked in " + strings.Join(dirs, ", ") + ")"
	}
	return "", &NotFound{path.Base(name), strings.TrimSpace(fmt.Sprintf("there is no file %q%s. %s", name, where, Suggest(name, near)))}
}

// NotFound is the error of a search that found no file.
type NotFound struct {
	// Base is the file's name without its folder.
	Base    string
	message string
}

func (e *NotFound) Error() string { return e.message }
func (e *NotFound) Unwrap() error { return fs.ErrNotExist }
