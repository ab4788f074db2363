package files

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"github.com/runner/runner/internal/module/fileplan"
)

const (
	maxArchiveEntries = 200_000
	maxArchiveSize    = 32 << 30
	maxArchiveMemory  = 32 << 20
)

// unpacker reads an archive into entries, each after its folders. Large contents go to store.
type unpacker struct {
	selection        *selection
	store            *os.File
	stored, inMemory int64
	index            map[string]int
	listing
}

func (u *unpacker) read(archive io.ReaderAt, size int64) error {
	magic := make([]byte, 6)
	_, _ = archive.ReadAt(magic, 0)
	var stream io.Reader = bufio.NewReaderSize(io.NewSectionReader(archive, 0, size), 64<<10)
	var err error
	u.handler = "TarArchive"
	switch start := string(magic); {
	case size == 0:
		return errors.New("it is empty")
	case strings.HasPrefix(start, "PK\x03\x04") || strings.HasPrefix(start, "PK\x05\x06"):
		u.handler = "ZipArchive"
		return u.readZip(archive, size)
	case strings.HasPrefix(start, "\x1f\x8b"):
		u.handler = "TgzArchive"
		stream, err = gzip.NewReader(stream)
	case strings.HasPrefix(start, "BZh"):
		u.handler = "TarBzipArchive"
		stream = bzip2.NewReader(stream)
	case start == "\xfd7zXZ\x00":
		u.handler = "TarXzArchive"
		stream, err = xz.NewReader(stream)
	case strings.HasPrefix(start, "\x28\xb5\x2f\xfd"):
		u.handler = "TarZstdArchive"
		stream, err = zstd.NewReader(stream, zstd.WithDecoderConcurrency(1))
	}
	if err != nil {
		return err
	}
	if err := u.readTar(tar.NewReader(stream)); err != nil {
		return err
	}
	// A compressed stream's checksum comes after the tar's end. Padding may follow that, which gzip takes for a bad header.
	_, err = io.Copy(io.Discard, io.LimitReader(stream, maxArchiveMemory))
	if errors.Is(err, gzip.ErrHeader) {
		return nil
	}
	return err
}

func (u *unpacker) readTar(reader *tar.Reader) error {
	u.selection.anyDepth = true
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		entry := sourceEntry{
			name: header.Name, kind: header.FileInfo().Mode().Type(), mode: uint32(header.Mode & 0o7777),
			link: header.Linkname, mtime: header.ModTime.Unix(),
			owner: tarAccount{header.Uname, strconv.Itoa(header.Uid)}, group: tarAccount{header.Gname, strconv.Itoa(header.Gid)},
		}
		if err := u.add(entry, header.Size, reader); err != nil {
			return err
		}
	}
}

func (u *unpacker) readZip(archive io.ReaderAt, size int64) error {
	reader, err := zip.NewReader(archive, size)
	if err != nil {
		return err
	}
	for _, file := range reader.File {
		if err := u.addZipped(file); err != nil {
			return err
		}
	}
	return nil
}

func (u *unpacker) addZipped(file *zip.File) error {
	body, err := file.Open()
	if err != nil {
		return err
	}
	defer body.Close()
	entry := sourceEntry{name: file.Name, kind: file.Mode().Type(), mode: uint32(file.Mode().Perm()), mtime: file.Modified.Unix()}
	if madeOnUnix := file.CreatorVersion>>8 == 3; !madeOnUnix {
		entry.mode &^= 0o022
		if entry.kind == fs.ModeDir {
			entry.mode = 0o755
		}
	}
	if entry.kind == fs.ModeSymlink {
		link, _ := io.ReadAll(io.LimitReader(body, 4096))
		entry.link = string(link)
	}
	return u.add(entry, file.FileInfo().Size(), body)
}

func (u *unpacker) add(entry sourceEntry, size int64, body io.Reader) (err error) {
	spelt := entry.name
	entry.name, err = u.selection.place(spelt)
	if entry.name == "" {
		return err
	}
	u.spelt = append(u.spelt, spelt)
	switch {
	case size < 0 || u.stored+size > maxArchiveSize || len(u.entries) > maxArchiveEntries:
		return fmt.Errorf("it is over the limit of %d entries or %d GiB", maxArchiveEntries, maxArchiveSize>>30)
	case entry.kind == fs.ModeSymlink:
		entry.link = u.selection.transformed(entry.link, true)
	case entry.kind == 0 && entry.link != "":
		return u.addHardLink(entry)
	case entry.kind == 0:
		entry.content, err = u.keep(body, size)
	}
	if err != nil {
		return err
	}
	return u.put(entry)
}

func (u *unpacker) addHardLink(entry sourceEntry) error {
	original, _ := u.selection.place(entry.link)
	at, ok := u.index[original]
	if !ok || u.entries[at].kind == fs.ModeDir {
		return fmt.Errorf("the entry %q is a hard link to %q, which is not an unpacked file", entry.name, entry.link)
	}
	if original == entry.name { // tar was given the file twice.
		return nil
	}
	entry.kind = u.entries[at].kind
	entry.link = cmp.Or(u.entries[at].link, original)
	return u.put(entry)
}

// keep reads a file's content into memory or, if it is large, into the store.
func (u *unpacker) keep(body io.Reader, size int64) (fileplan.Content, error) {
	if size <= maxInMemory && u.inMemory < maxArchiveMemory {
		u.inMemory += size
		data, err := io.ReadAll(body)
		return fileplan.OnlySHA256.Of(data), err
	}
	// Reading to the end is what makes a zip compare the entry with its checksum. Neither format gives more than size.
	if _, err := io.Copy(u.store, body); err != nil {
		return fileplan.Content{}, err
	}
	start := u.stored
	u.stored += size
	return fileplan.OnlySHA256.Streamed(fileplan.Section(u.store, start, size))
}

// needFolder adds a folder that the archive only implies. It keeps its mode, or gets the usual one.
func (u *unpacker) needFolder(name string) error {
	dir := path.Dir(name)
	at, known := u.index[dir]
	switch {
	case dir == ".":
		return nil
	case !known:
		return u.put(sourceEntry{name: dir, kind: fs.ModeDir, implied: true})
	case u.entries[at].kind != fs.ModeDir:
		return fmt.Errorf("the entry %q would be written through %q, which is not a folder", name, dir)
	}
	return nil
}

func (u *unpacker) put(entry sourceEntry) error {
	if err := u.needFolder(entry.name); err != nil {
		return err
	}
	at, again := u.index[entry.name]
	switch {
	case !again:
		u.index[entry.name] = len(u.entries)
		u.entries = append(u.entries, entry)
	case (u.entries[at].kind == fs.ModeDir) != (entry.kind == fs.ModeDir):
		return fmt.Errorf("the entry %q is both a folder and not one", entry.name)
	case entry.kind == fs.ModeDir:
		u.entries[at] = entry
	default:
		// A hard link to the earlier entry of this name keeps that entry's content.
		for i, other := range u.entries {
			if other.kind == 0 && other.link == entry.name {
				u.entries[i], u.entries[i].name = u.entries[at], other.name
			}
		}
		u.entries[at] = entry
	}
	return nil
}
