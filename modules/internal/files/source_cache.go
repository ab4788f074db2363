package files

import (
	"fmt"
	"io"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
)

// sourceCache reads each file on the control machine once, however many hosts get it, and again when it has been edited.
type sourceCache struct {
	files once.Map[sourceKey, fileplan.Content]
	// archives holds the latest that were unpacked, which recent lists in order.
	archives once.Map[string, *listing]
	mu       sync.Mutex
	recent   []string
}

type sourceKey struct {
	version  fileVersion
	decrypts bool
	sums     fileplan.Sums
}

// fileVersion differs after any edit of a file.
type fileVersion struct {
	name              string
	mode              uint32
	inode             uint64
	size              int64
	modified, changed unix.Timespec
}

func versionOf(c *module.Call, name string) (fileVersion, error) {
	var stat unix.Stat_t
	if !source.IsBuiltin(name) && unix.Stat(name, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG {
		mode := uint32(stat.Mode & 0o7777) //nolint:unconvert // It has 16 bits on macOS.
		return fileVersion{name, mode, stat.Ino, stat.Size, stat.Mtim, stat.Ctim}, nil
	}
	info, err := c.Env.Files().Stat(name)
	if err != nil {
		return fileVersion{}, err
	}
	if !info.Mode().IsRegular() {
		return fileVersion{}, fmt.Errorf("%s is not a regular file", name)
	}
	return fileVersion{name: name, mode: modeBits(info.Mode()), size: info.Size()}, nil
}

// settle waits until an edit would get another time than the last one has.
func (v fileVersion) settle() {
	tick := 20 * time.Millisecond
	if v.changed.Nsec == 0 {
		tick = 2 * time.Second
	}
	if age := time.Since(time.Unix(v.changed.Unix())); age.Abs() < tick {
		time.Sleep(tick - age)
	}
}

const maxInMemory = 128 << 10

func (s *sourceCache) content(c *module.Call, version fileVersion, sums fileplan.Sums) (fileplan.Content, error) {
	files, name := c.Env.Files(), version.name
	return s.files.Get(sourceKey{version, decrypts(c.Args), sums}, func() (fileplan.Content, error) {
		version.settle()
		open := func() (io.ReadCloser, error) { return files.Open(name) }
		if !decrypts(c.Args) || version.size > maxInMemory && !fileplan.StartsAsVault(open) {
			return sums.Streamed(open)
		}
		data, err := c.Env.ReadFile(name)
		return sums.Of(data), err
	})
}

// unpackOnce lets the hosts of a task share the work. Only a few archives are kept, since each holds memory and disk.
func (s *sourceCache) unpackOnce(key string, unpack func() (*listing, error)) (*listing, error) {
	const maxArchives = 4
	return s.archives.Get(key, func() (*listing, error) {
		s.mu.Lock()
		s.recent = append(s.recent, key)
		if len(s.recent) > maxArchives {
			s.archives.Forget(s.recent[0])
			s.recent = s.recent[1:]
		}
		s.mu.Unlock()
		return unpack()
	})
}
