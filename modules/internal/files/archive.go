package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

const (
	maxArchiveEntries = 200_000
	maxArchiveSize    = 32 << 30
	maxArchiveMemory  = 32 << 20
)

// unpacker reads an archive into entries, each after its folders. Large contents go to store.
type unpacker struct {
	args             module.Args
	store            *os.File
	stored, inMemory int64
	entries          []fileplan.TreeEntry
	index            map[string]int
}

func (u *unpacker) read(archive io.ReaderAt, size int64) error {
	magic := make([]byte, 6)
	_, _ = archive.ReadAt(magic, 0)
	var stream io.Reader = bufio.NewReader(io.NewSectionReader(archive, 0, size))
	var err error
	switch start := string(magic); {
	case strings.HasPrefix(start, "PK"):
		return u.readZip(archive, size)
	case strings.HasPrefix(start, "\x1f\x8b"):
		stream, err = gzip.NewReader(stream)
	case strings.HasPrefix(start, "BZh"):
		stream = bzip2.NewReader(stream)
	case start == "\xfd7zXZ\x00":
		stream, err = xz.NewReader(stream)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"):
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1))
	}
	for reader := tar.NewReader(stream); err == nil; {
		var header *tar.Header
		if header, err = reader.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil && header.Typeflag != tar.TypeXGlobalHeader {
			err = u.add(fileplan.TreeEntry{Name: header.Name, Kind: header.FileInfo().Mode().Type(),
				Mode: uint32(header.Mode & 0o7777), Link: header.Linkname}, header.Size, reader)
		}
	}
	return err
}

func (u *unpacker) readZip(archive io.ReaderAt, size int64) error {
	reader, err := zip.NewReader(archive, size)
	for i := 0; err == nil && i < len(reader.File); i++ {
		file := reader.File[i]
		var body io.ReadCloser
		if body, err = file.Open(); err != nil {
			break
		}
		entry := fileplan.TreeEntry{Name: file.Name, Kind: file.Mode().Type(), Mode: uint32(file.Mode().Perm())}
		if madeOnUnix := file.CreatorVersion>>8 == 3; !madeOnUnix {
			entry.Mode &^= 0o022
			if entry.Kind == fs.ModeDir {
				entry.Mode = 0o755
			}
		}
		if entry.Kind == fs.ModeSymlink {
			link, _ := io.ReadAll(io.LimitReader(body, 4096))
			entry.Link = string(link)
		}
		err = errors.Join(u.add(entry, file.FileInfo().Size(), body), body.Close())
	}
	return err
}

// place returns an entry's name below the destination, or "" if it is left out.
func (u *unpacker) place(name string) (string, error) {
	clean := path.Clean(name)
	if !filepath.IsLocal(clean) {
		return "", fmt.Errorf("the entry %q would land outside the destination", name)
	}
	under := func(patterns []string) bool {
		for dir := clean; dir != "."; dir = path.Dir(dir) {
			if matched, _ := nameMatches(patterns, dir, false); matched {
				return true
			}
		}
		return false
	}
	parts := strings.Split(clean, "/")
	if strip := max(u.args.Int("strip_components"), 0); clean != "." && strip < len(parts) &&
		!under(u.args.Strings("exclude")) && (!u.args.Has("include") || under(u.args.Strings("include"))) {
		return path.Join(parts[strip:]...), nil
	}
	return "", nil
}

func (u *unpacker) add(entry fileplan.TreeEntry, size int64, body io.Reader) (err error) {
	entry.Name, err = u.place(entry.Name)
	if entry.Name == "" {
		return err
	}
	switch {
	case size < 0 || u.stored+size > maxArchiveSize || len(u.entries) > maxArchiveEntries:
		return fmt.Errorf("it is over the limit of %d entries or %d GiB", maxArchiveEntries, maxArchiveSize>>30)
	case entry.Kind != 0:
	case entry.Link != "":
		original, _ := u.place(entry.Link)
		at, ok := u.index[original]
		if !ok {
			return fmt.Errorf("the entry %q is a hard link to %q, which is not unpacked", entry.Name, entry.Link)
		}
		entry.Kind = u.entries[at].Kind
		entry.Link = u.entries[at].Link
		entry.Content = u.entries[at].Content
	case size <= maxInMemory && u.inMemory < maxArchiveMemory:
		var data []byte
		data, err = io.ReadAll(io.LimitReader(body, size))
		entry.Content, u.inMemory = fileplan.ContentOf(data), u.inMemory+size
	default:
		if _, err = io.CopyN(u.store, body, size); err == nil {
			entry.Content, err = fileplan.Streamed(fileplan.Section(u.store, u.stored, size))
		}
		u.stored += size
	}
	return cmp.Or(err, u.put(entry))
}

func (u *unpacker) put(entry fileplan.TreeEntry) error {
	if dir := path.Dir(entry.Name); dir != "." {
		if at, ok := u.index[dir]; ok && u.entries[at].Kind != fs.ModeDir {
			return fmt.Errorf("the entry %q would be written through %q, which is not a folder", entry.Name, dir)
		} else if !ok {
			// A folder that the archive only implies keeps its mode, or gets the usual one.
			if err := u.put(fileplan.TreeEntry{Name: dir, Kind: fs.ModeDir, Implied: true}); err != nil {
				return err
			}
		}
	}
	at, again := u.index[entry.Name]
	switch {
	case !again:
		u.index[entry.Name] = len(u.entries)
		u.entries = append(u.entries, entry)
	case (u.entries[at].Kind == fs.ModeDir) != (entry.Kind == fs.ModeDir):
		return fmt.Errorf("the entry %q is both a folder and not one", entry.Name)
	default:
		u.entries[at] = entry
	}
	return nil
}
