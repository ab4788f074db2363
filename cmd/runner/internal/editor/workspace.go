// Package editor answers an editor's questions about a file that is being written: what is wrong, what may stand at the cursor,
// and where a name is defined. It knows no protocol. Opening a file runs none of the project's programs, and downloads nothing.
package editor

import (
	"maps"
	"sync"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

// Settings says what a project's layout does not. Its paths are absolute.
type Settings struct {
	Inventories, RolesPath, VaultPasswordFiles []string
	// Playbook is what the files of roles and inventories are checked with.
	Playbook string
}

// Workspace is the files that an editor has open. All names are absolute. It is safe for concurrent use.
type Workspace struct {
	Settings Settings
	// Modules returns all modules, with fresh state.
	Modules func() []*module.Module

	// asking is held for each question, since the library serves one at a time.
	asking  sync.Mutex
	library keptLibrary

	mu      sync.Mutex
	unsaved map[string]string
	// places holds the variables of each file's project as it last loaded, since a file is mostly broken while it is typed.
	places map[string]map[string][]source.Position
}

// Cursor is a place in a file. Offset counts bytes.
type Cursor struct {
	File   string
	Offset int
}

// Open sets what a file holds, whatever is on disk.
func (w *Workspace) Open(file, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.unsaved == nil {
		w.unsaved = map[string]string{}
	}
	w.unsaved[file] = text
}

// Close goes back to the file on disk.
func (w *Workspace) Close(file string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.unsaved, file)
	delete(w.places, file)
}

// Opened returns the text of each open file.
func (w *Workspace) Opened() map[string]string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return maps.Clone(w.unsaved)
}

// Text is what a file holds now. It is empty if it cannot be read.
func (w *Workspace) Text(file string) string {
	data, _ := w.files().Bytes(file)
	return string(data)
}

func (w *Workspace) files() *source.Files {
	files := source.NewFiles(runner.Builtin())
	for file, text := range w.Opened() {
		files.SetPending(file, append([]byte{}, text...))
	}
	return files
}
