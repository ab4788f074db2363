package host

import (
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// place is a file or folder or, with a name, one entry of a folder. It is the same under every inventory name and path
// that leads to it, so a change to one file need outdate only the findings about that file, on whichever host they were made.
type place struct {
	kernel     string
	dev, inode int64
	name       string
}

// anyFile is a place that stands for all but what a login reads.
func anyFile() place { return place{name: "any file"} }

// maxAncestors is how far up the folder that a missing path would be made in is looked for.
const maxAncestors = 3

// withSurroundings adds the probes that tell which places the others are about. They cost no round trip.
func withSurroundings(probes []transport.Probe) []transport.Probe {
	all, added := slices.Clip(probes), map[string]bool{}
	for _, probe := range probes {
		if !isAboutOnePath(probe) {
			continue
		}
		for name, up := probe.Subject, 0; up <= maxAncestors; name, up = path.Dir(name), up+1 {
			if !added[name] {
				all, added[name] = append(all, statProbe(name)), true
			}
		}
	}
	return all
}

func isAboutOnePath(probe transport.Probe) bool {
	switch probe.Kind {
	case transport.StatProbe, transport.SumProbe, transport.ReadProbe, transport.ListProbe:
		return isPlain(probe.Subject)
	case transport.GlobProbe:
		return isPlain(probe.Subject) && !strings.ContainsAny(probe.Subject, `*?[\`)
	}
	return false
}

// isPlain says that a path's folder and name are what they seem.
func isPlain(name string) bool {
	return name == path.Clean(name) && !slices.Contains([]string{"/", ".", ".."}, path.Base(name)) && !strings.HasPrefix(name, "../")
}

// survey is the paths that one look has seen. Its methods return no places when they cannot tell.
type survey struct {
	kernel string
	stats  map[string]*transport.Info
}

func (s survey) stat(name string) (transport.Info, bool) {
	if info := s.stats[name]; info != nil {
		return *info, true
	}
	return transport.Info{}, false
}

// of is false unless the thing is on a disk of this kernel's own. Any other file system, such as NFS, FUSE or an overlay,
// has 0 as its major number, and may show files that are somewhere else too.
func (s survey) of(info transport.Info) (place, bool) {
	return place{kernel: s.kernel, dev: info.Dev, inode: info.Inode}, s.kernel != "" && info.Dev>>8&0xfff != 0
}

// locate returns the entry that names a path, or that would have to be made for it, and then the thing itself, if it exists.
func (s survey) locate(name string) (places []place, info transport.Info) {
	info, known := s.stat(name)
	for below := name; known && isPlain(below); below = path.Dir(below) {
		folder, folderKnown := s.stat(path.Dir(below))
		if !folder.Exists {
			known = folderKnown && !info.Exists
			continue
		}
		entry, private := s.of(folder)
		entry.name = strings.ToLower(path.Base(below)) // as some disks ignore case
		itself, alsoPrivate := s.of(info)
		switch {
		case !folder.IsDir() || !private:
		case !info.Exists:
			return []place{entry}, info
		case alsoPrivate:
			return []place{entry, itself}, info
		}
		break
	}
	return nil, info
}

// restsOn returns the places whose change could alter the answer to a probe.
func (s survey) restsOn(probe transport.Probe) []place {
	if !isAboutOnePath(probe) {
		return nil
	}
	places, info := s.locate(probe.Subject)
	if info.IsLink() && probe.Kind != transport.StatProbe {
		return nil
	}
	return places
}

// changedBy returns the places that a change alters. It cannot tell for one that alters the way to other paths,
// as any to a folder or a link that exists does, nor for one that involves a second path or a command.
func (s survey) changedBy(change transport.Change) []place {
	places, info := s.locate(change.Path)
	leadsToOthers := info.Exists && !info.IsRegular()
	involvesMore := change.Op == transport.HardLink || change.Validate != nil || change.Backup != ""
	if places == nil || leadsToOthers || involvesMore {
		return nil
	}
	folder := places[0]
	folder.name = ""
	places = append(places, folder)
	if change.Op == transport.Symlink || s.mayBeReadAtLogin(change.Path) {
		places = append(places, loginSettings())
	}
	return places
}
