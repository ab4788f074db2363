package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"sync"

	"github.com/runner/runner/internal/host/transport"
)

// overlay is the host's files as they would be if a check had made its changes. It lies over the real files,
// so that later tasks plan as they would in the real run. Its paths are absolute, with no link among their folders.
type overlay struct {
	mu sync.Mutex
	// folders holds, for each folder, the names that would have come or gone. A nil inode is a name that has gone.
	folders map[string]map[string]*inode
	// altered holds the real files whose mode, owner, times or link count would differ, under any of their names.
	altered map[inodeNumber]*inode
	made    int64
}

type inodeNumber struct{ device, inode int64 }

// inode is a file, folder or link.
type inode struct {
	info transport.Info
	// content has the Content or Open of a new file, or else the Source on the real host that holds the bytes.
	content transport.Change
}

// isNew says that the real host has nothing of it, nor of what is below it.
func (i *inode) isNew() bool { return i != nil && i.info.Inode < 0 }

func (o *overlay) isEmpty() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.folders)+len(o.altered) == 0
}

// alter needs the lock. It makes a change to a real file show under all its names.
func (o *overlay) alter(target *inode) *inode {
	if o.altered == nil {
		o.altered = map[inodeNumber]*inode{}
	}
	if !target.isNew() {
		o.altered[inodeNumber{target.info.Dev, target.info.Inode}] = target
	}
	return target
}

func (o *overlay) isAltered(target *inode) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.altered[inodeNumber{target.info.Dev, target.info.Inode}] != nil
}

// link gives a path to an inode, or to nothing, in place of what had it.
func (o *overlay) link(at location, target *inode) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if at.info().IsDir() {
		maps.DeleteFunc(o.folders, func(dir string, _ map[string]*inode) bool { return strings.HasPrefix(dir+"/", at.path+"/") })
	} else if at.inode != nil {
		o.alter(at.inode).info.Links--
	}
	if target != nil {
		o.alter(target).info.Links++
	}
	dir := path.Dir(at.path)
	if o.folders == nil {
		o.folders = map[string]map[string]*inode{}
	}
	if o.folders[dir] == nil {
		o.folders[dir] = map[string]*inode{}
	}
	o.folders[dir][path.Base(at.path)] = target
}

// errWouldFail marks a change that the host would refuse as it is now.
var errWouldFail = errors.New("cannot change")

func wouldFail(name, format string, args ...any) error {
	return fmt.Errorf("%w %s: %s", errWouldFail, name, fmt.Sprintf(format, args...))
}

// missingFolder is the error of a new path in a folder that is not there.
type missingFolder string

func (m missingFolder) Error() string { return fmt.Sprintf("the folder %s does not exist", string(m)) }
func (m missingFolder) Unwrap() error { return fs.ErrNotExist }
