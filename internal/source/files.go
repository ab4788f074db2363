// Package source reads the files that users write and reports mistakes in them, with excerpts.
package source

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BuiltinPrefix starts the name of a file that is embedded in the binary.
const BuiltinPrefix = "builtin:"

// MaxSize is the most that is read into memory from one file.
const MaxSize = 16 << 20

// Files reads from disk and from the embedded files, and keeps texts for excerpts.
type Files struct {
	builtin fs.FS
	mu      sync.Mutex
	texts   map[string][]byte
	found   sync.Map
}

// NewFiles returns a reader that finds "builtin:" names in builtin.
func NewFiles(builtin fs.FS) *Files {
	return &Files{builtin: builtin, texts: map[string][]byte{}}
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
func (f *Files) Open(name string) (fs.File, error) {
	if rest, ok := strings.CutPrefix(name, BuiltinPrefix); ok {
		return f.builtin.Open(rest)
	}
	return os.Open(name)
}

// Stat describes a file, following links.
func (f *Files) Stat(name string) (fs.FileInfo, error) {
	if rest, ok := strings.CutPrefix(name, BuiltinPrefix); ok {
		return fs.Stat(f.builtin, rest)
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
	key := name + "\x00" + strings.Join(dirs, "\x00")
	if found, ok := f.found.Load(key); ok {
		return found.(string), nil
	}
	var near []string
	for _, dir := range dirs {
		candidate := Join(dir, name)
		if _, err := f.Stat(candidate); err == nil {
			f.found.Store(key, candidate)
			return candidate, nil
		}
		entries, _ := f.ReadDir(Dir(candidate))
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

// Bytes returns a file exactly as it is stored.
func (f *Files) Bytes(name string) ([]byte, error) {
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err == nil && len(data) > MaxSize {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", name, MaxSize>>20)
	}
	return data, err
}

// Text returns a file as UTF-8 with LF line ends, and keeps it for excerpts.
func (f *Files) Text(name string) ([]byte, error) {
	data, err := f.Bytes(name)
	if err != nil {
		return nil, err
	}
	text := Normalize(data)
	f.Remember(name, text)
	return text, nil
}

// Normalize decodes by the byte order mark, if there is one, and turns CRLF and CR into LF.
func Normalize(data []byte) []byte {
	if decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err == nil {
		data = decoded
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		if bytes.IndexByte(data, '\n') < 0 {
			data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
		}
	}
	return data
}
