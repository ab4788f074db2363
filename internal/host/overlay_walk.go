package host

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// location is where a path leads.
type location struct {
	// path is "" if one of the folders on the way is missing.
	path          string
	inode, parent *inode
}

func (l location) info() transport.Info {
	if l.inode == nil {
		return transport.Info{}
	}
	return l.inode.info
}

// locate walks a path as the kernel would. With follow, it goes on through a link at the end.
func (s *Session) locate(ctx context.Context, name string, follow bool) (location, error) {
	const maxLinks = 40
	if !path.IsAbs(name) {
		me, err := WhoAmI(ctx, s)
		if err != nil {
			return location{}, err
		}
		name = me.WorkingDir + "/" + name
	}
	trail := []location{{path: "/", inode: &inode{info: transport.Info{Exists: true, Type: fs.ModeDir, Mode: 0o755}}}}
	for rest, links := strings.Split(name, "/"), 0; len(rest) > 0; {
		here, part := trail[len(trail)-1], rest[0]
		rest = rest[1:]
		switch {
		case !here.info().IsDir() || links > maxLinks:
			return location{}, nil
		case part == "..":
			trail = trail[:max(1, len(trail)-1)]
		case part != "" && part != ".":
			next, err := s.child(ctx, here, part, rest)
			if err != nil {
				return location{}, err
			}
			follows := next.info().IsLink() && (follow || len(rest) > 0)
			if !follows {
				trail = append(trail, next)
				continue
			}
			if path.IsAbs(next.info().Target) {
				trail = trail[:1]
			}
			rest = append(strings.Split(next.info().Target, "/"), rest...)
			links++
		}
	}
	return trail[len(trail)-1], nil
}

// child looks up one name. If the host must be asked, it is asked about the rest of the path too.
func (s *Session) child(ctx context.Context, folder location, name string, rest []string) (location, error) {
	at := location{path: path.Join(folder.path, name), parent: folder.inode}
	s.overlay.mu.Lock()
	changed, isChanged := s.overlay.folders[folder.path][name]
	s.overlay.mu.Unlock()
	if isChanged || folder.inode.isNew() {
		at.inode = changed
		return at, nil
	}
	var below []transport.Probe
	for i := range rest {
		below = append(below, statProbe(path.Join(at.path, path.Join(rest[:i+1]...))))
	}
	found, err := s.look(ctx, statProbe(at.path), below...)
	if err != nil || !found.Info.Exists {
		return at, err
	}
	if at.path == "/proc/self" { // It leads somewhere else for each process that asks.
		found.Info.Type = fs.ModeDir
	}
	s.overlay.mu.Lock()
	defer s.overlay.mu.Unlock()
	at.inode = s.overlay.altered[inodeNumber{found.Info.Dev, found.Info.Inode}]
	if at.inode == nil {
		at.inode = &inode{info: found.Info, content: transport.Change{Source: at.path}}
	}
	return at, nil
}

// names lists a folder, in order.
func (s *Session) names(ctx context.Context, folder location) (names []string, err error) {
	if !folder.info().IsDir() {
		return nil, nil
	}
	if !folder.inode.isNew() {
		var found transport.Finding
		found, err = s.look(ctx, transport.Probe{Kind: transport.ListProbe, Subject: folder.path})
		names = strings.FieldsFunc(string(found.Output), func(r rune) bool { return r == 0 })
	}
	s.overlay.mu.Lock()
	defer s.overlay.mu.Unlock()
	changed := s.overlay.folders[folder.path]
	names = slices.DeleteFunc(names, func(name string) bool { _, isChanged := changed[name]; return isChanged })
	for name, inode := range changed {
		if inode != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}
