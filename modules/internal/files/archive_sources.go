package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/internal/web"
)

// archive is a task's src, before it is unpacked.
type archive struct {
	// name is that of its listing in a host's cache, or "" if it is to have none.
	name   string
	unpack func() (*listing, error)
	close  func()
}

func (s *sourceCache) findArchive(ctx context.Context, c *module.Call) (*archive, error) {
	src := c.Args.String("src")
	switch {
	case !isRemote(c.Args):
		return s.localArchive(c)
	case source.IsURL(src):
		return spooledArchive(c, func(w io.Writer) error {
			_, err := web.Download(ctx, c, src, w)
			return err
		})
	}
	return archiveOnHost(ctx, c)
}

// archiveOnHost fetches it only to unpack it.
func archiveOnHost(ctx context.Context, c *module.Call) (*archive, error) {
	at, err := fileplan.RegularFile(ctx, c, c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	sum, err := c.ReadText(ctx, module.Sum(at.Path, "sha256"))
	unpack := func() (*listing, error) {
		fetched, err := spooledArchive(c, func(w io.Writer) error { return c.Host.Download(ctx, at.Path, w) })
		if err != nil {
			return nil, err
		}
		defer fetched.close()
		return fetched.unpack()
	}
	return &archive{name: listingName(c.Args, sum, at.Size), unpack: unpack, close: func() {}}, err
}

func spooledArchive(c *module.Call, download func(io.Writer) error) (*archive, error) {
	file, err := fileplan.Spool()
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	errDownload := download(io.MultiWriter(file, sum))
	size, errSize := file.Seek(0, io.SeekEnd)
	if err := cmp.Or(errDownload, errSize); err != nil {
		file.Close()
		return nil, err
	}
	name := listingName(c.Args, hex.EncodeToString(sum.Sum(nil)), size)
	unpack := func() (*listing, error) { return unpack(c.Args, name, file, size) }
	return &archive{name: name, unpack: unpack, close: func() { file.Close() }}, nil
}

func (s *sourceCache) localArchive(c *module.Call) (*archive, error) {
	file, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	if info, err := c.Env.Files().Stat(file); err != nil || info.IsDir() {
		return nil, cmp.Or(err, errors.New("it is a folder"))
	}
	// Nothing of a vault is left on a host, not even the names in it.
	if decrypts(c.Args) && fileplan.StartsAsVault(func() (io.ReadCloser, error) { return c.Env.Files().Open(file) }) {
		data, err := c.Env.ReadFile(file)
		unpack := func() (*listing, error) { return unpack(c.Args, "", bytes.NewReader(data), int64(len(data))) }
		return &archive{unpack: unpack, close: func() {}}, err
	}
	version, err := versionOf(c, file)
	if err != nil {
		return nil, err
	}
	content, err := s.content(c, version, fileplan.OnlySHA256)
	name := listingName(c.Args, content.SHA256, content.Size)
	unpack := func() (*listing, error) {
		key := fmt.Sprint(version, selectionKey(c.Args))
		return s.unpackOnce(key, func() (*listing, error) { return unpackLocal(c, name, version) })
	}
	return &archive{name: name, unpack: unpack, close: func() {}}, err
}

func unpackLocal(c *module.Call, name string, hashed fileVersion) (*listing, error) {
	file, err := c.Env.Files().Open(hashed.name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unpacked, err := unpack(c.Args, name, file.(io.ReaderAt), hashed.size)
	if now, _ := versionOf(c, hashed.name); now != hashed {
		return nil, errors.New("it changed while it was read")
	}
	return unpacked, err
}

func unpack(a module.Args, name string, packed io.ReaderAt, size int64) (*listing, error) {
	selection, err := newSelection(a)
	if err != nil {
		return nil, err
	}
	// The plan's changes read from this file, so it is closed only when they are collected as garbage.
	store, err := fileplan.Spool()
	if err != nil {
		return nil, err
	}
	u := &unpacker{selection: selection, store: store, index: map[string]int{}, listing: listing{name: name}}
	if err := u.read(packed, size); err != nil {
		return nil, err
	}
	return &u.listing, selection.missing()
}
