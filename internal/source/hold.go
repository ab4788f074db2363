package source

import (
	"io/fs"

	"github.com/runner/runner/internal/concurrent/once"
)

// heldFiles is what has been seen of the files since Hold.
type heldFiles struct {
	infos once.Map[string, fs.FileInfo]
	texts once.Map[string, []byte]
}

// Hold has Stat and Text ask only once for each name, until release is called. It is for a time in which nothing is written:
// a playbook may name one role, and so all its files, hundreds of times.
func (f *Files) Hold() (release func()) {
	f.held.Store(&heldFiles{})
	return func() { f.held.Store(nil) }
}
