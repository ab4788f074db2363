package host

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
)

const setgid = 0o2000

// Simulate makes changes in the overlay only. It fails where the host would refuse, unless a step that the check skipped
// may have prepared the host.
func (s *Session) Simulate(ctx context.Context, changes ...transport.Change) error {
	for _, c := range changes {
		err := s.simulate(ctx, c)
		mayPass := errors.Is(err, errWouldFail) && s.Unsure()
		if err != nil && !mayPass {
			return err
		}
	}
	return nil
}

func (s *Session) simulate(ctx context.Context, c transport.Change) error {
	if c.Op == transport.MakeDir {
		return s.simulateMakeDir(ctx, c)
	}
	at, err := s.locate(ctx, c.Path, c.Op == transport.Touch)
	exists := at.inode != nil
	switch {
	case err != nil || c.Op == transport.Remove && !exists:
		return err
	case c.Op == transport.SetAttrs && !exists:
		return wouldFail(c.Path, "there is no such file or folder")
	case c.Op == transport.SetAttrs || c.Op == transport.Touch && exists:
		return s.setAttributes(ctx, at.inode, c)
	case at.path == "":
		at, err = s.assumeFolder(ctx, c.Path)
		if err != nil {
			return err
		}
	}
	return s.simulateEntry(ctx, at, c)
}

// assumeFolder locates a path whose folder is missing. A step that the check skipped, such as a package, may make that folder.
func (s *Session) assumeFolder(ctx context.Context, name string) (location, error) {
	folder := path.Dir(name)
	if !s.Unsure() {
		return location{}, missingFolder(folder)
	}
	if err := s.simulateMakeDir(ctx, transport.Change{Op: transport.MakeDir, Path: folder}); err != nil {
		return location{}, err
	}
	at, err := s.locate(ctx, name, false)
	if err == nil && at.path == "" {
		err = missingFolder(folder)
	}
	return at, err
}

// simulateEntry makes, replaces or removes an entry of a folder.
func (s *Session) simulateEntry(ctx context.Context, at location, c transport.Change) error {
	if err := s.needWritable(ctx, at); err != nil && !c.UnsafeWrite {
		return err
	}
	var created *inode
	var err error
	switch c.Op {
	case transport.Remove:
		s.overlay.link(at, nil)
		return nil
	case transport.HardLink:
		created, err = s.hardLinkSource(ctx, c)
	case transport.Symlink:
		c.HasMode = false
		created, err = s.newLink(ctx, at, c.Source)
	default:
		created, err = s.newFile(ctx, at, c)
	}
	if err != nil {
		return err
	}
	return s.place(ctx, at, created, c)
}

// place gives an inode the attributes of a change, and a path.
func (s *Session) place(ctx context.Context, at location, target *inode, c transport.Change) error {
	if err := s.setAttributes(ctx, target, c); err != nil {
		return err
	}
	s.overlay.link(at, target)
	return nil
}

func (s *Session) hardLinkSource(ctx context.Context, c transport.Change) (*inode, error) {
	source, err := s.locate(ctx, c.Source, false)
	if err != nil {
		return nil, err
	}
	if source.inode == nil || source.info().IsDir() {
		return nil, wouldFail(c.Path, "%s is not a file", c.Source)
	}
	return source.inode, nil
}

func (s *Session) newLink(ctx context.Context, at location, target string) (*inode, error) {
	link, err := s.newInode(ctx, at, fs.ModeSymlink)
	link.info.Mode, link.info.Target, link.info.Size = 0o777, target, int64(len(target))
	return link, err
}

// simulateMakeDir gives the parents that it makes the same mode and owner, as the host does.
func (s *Session) simulateMakeDir(ctx context.Context, c transport.Change) error {
	name := cmp.Or(strings.TrimRight(c.Path, "/"), "/")
	if at, err := s.locate(ctx, name, true); err != nil || at.info().IsDir() {
		return err
	}
	if cut := strings.LastIndexByte(name, '/'); cut > 0 {
		parent := c
		parent.Path, parent.MTime, parent.ATime = name[:cut], transport.Timestamp{}, transport.Timestamp{}
		if err := s.simulateMakeDir(ctx, parent); err != nil {
			return err
		}
	}
	at, err := s.locate(ctx, name, false)
	if err != nil || at.info().IsDir() {
		return err
	}
	if at.inode != nil || at.path == "" {
		return wouldFail(name, "it exists and is not a folder")
	}
	if err := s.needWritable(ctx, at); err != nil {
		return err
	}
	folder, err := s.newInode(ctx, at, fs.ModeDir)
	if err != nil {
		return err
	}
	return s.place(ctx, at, folder, c)
}

// needWritable asks the host about a real folder, since its mode does not tell of ACLs or a read-only file system.
func (s *Session) needWritable(ctx context.Context, at location) error {
	if at.parent == nil || at.parent.isNew() || s.overlay.isAltered(at.parent) || s.Unsure() {
		return nil
	}
	found, err := s.look(ctx, query("test", "-w", path.Dir(at.path)))
	if err == nil && found.Status != 0 {
		return wouldFail(at.path, "its folder cannot be written. The task may need become = true")
	}
	return err
}

func (s *Session) newInode(ctx context.Context, at location, kind fs.FileMode) (*inode, error) {
	_, umask, errUmask := s.Identity(ctx)
	me, err := WhoAmI(ctx, s)
	now, folder := time.Now().Unix(), at.parent.info
	info := transport.Info{
		Exists: true, Type: kind, Mode: 0o666 &^ uint32(umask), UID: me.UID, GID: me.GID, Owner: me.User, Group: me.Group,
		MTime: now, ATime: now, CTime: now, Dev: folder.Dev,
	}
	if kind == fs.ModeDir {
		info.Mode = 0o777&^uint32(umask) | folder.Mode&setgid
	}
	if folder.Mode&setgid != 0 {
		info.GID, info.Group = folder.GID, folder.Group
	}
	s.overlay.mu.Lock()
	defer s.overlay.mu.Unlock()
	s.overlay.made++
	info.Inode = -s.overlay.made
	return &inode{info: info}, cmp.Or(errUmask, err)
}

func (s *Session) newFile(ctx context.Context, at location, c transport.Change) (*inode, error) {
	file, err := s.newInode(ctx, at, 0)
	if old := at.info(); old.IsRegular() {
		file.info.UID, file.info.GID, file.info.Owner, file.info.Group = old.UID, old.GID, old.Owner, old.Group
	}
	switch {
	case at.info().IsDir():
		err = wouldFail(c.Path, "it is a folder")
	case c.Open != nil:
		file.content.Open, file.info.Size = c.Open, c.Size
	case c.Source != "":
		source, err := s.locate(ctx, c.Source, true)
		if err != nil || !source.info().IsRegular() {
			return file, cmp.Or(err, wouldFail(c.Path, "%s is not a file", c.Source))
		}
		file.content, file.info.Size = source.inode.content, source.info().Size
	default:
		file.content.Content, file.info.Size = c.Content, int64(len(c.Content))
	}
	return file, err
}

func (s *Session) setAttributes(ctx context.Context, target *inode, c transport.Change) error {
	info := target.info
	var errOwner, errGroup error
	if c.Owner != "" {
		info.Owner, info.UID, errOwner = s.lookUpAccount(ctx, c.Path, "passwd", c.Owner)
	}
	if c.Group != "" {
		info.Group, info.GID, errGroup = s.lookUpAccount(ctx, c.Path, "group", c.Group)
	}
	if c.HasMode {
		info.Mode = c.Mode
	}
	if c.HasMode || target.isNew() {
		info.Access = info.Mode >> 6 & 7
	}
	touchesBoth := c.Op == transport.Touch && !c.MTime.Set && !c.ATime.Set
	for into, to := range map[*int64]transport.Timestamp{&info.MTime: c.MTime, &info.ATime: c.ATime} {
		if to.Now || touchesBoth {
			*into = time.Now().Unix()
		} else if to.Set {
			*into = to.Unix
		}
	}
	if err := cmp.Or(errOwner, errGroup); err != nil {
		return err
	}
	s.overlay.mu.Lock()
	defer s.overlay.mu.Unlock()
	s.overlay.alter(target).info = info
	return nil
}

// lookUpAccount takes on trust a name that a skipped step may have made.
func (s *Session) lookUpAccount(ctx context.Context, file, database, given string) (name string, id int64, err error) {
	name, id, err = Account(ctx, s, database, given)
	if err == nil && id < 0 && !s.Unsure() {
		err = wouldFail(file, "the host has no %q in %s", given, database)
	}
	return name, id, err
}
