package transport

import (
	"io/fs"
)

// ProbeKind is what a Probe asks.
type ProbeKind uint8

// The kinds of Probe.
const (
	StatProbe     ProbeKind = iota // a path, without following a link
	SumProbe                       // a file's checksum; Detail is the algorithm
	ReadProbe                      // a file's content
	ListProbe                      // a folder's entries, each followed by NUL
	GlobProbe                      // whether anything matches; status 0 means yes
	QueryProbe                     // a command that only reads; Subject is its words, joined by NUL
	RealPathProbe                  // a path with no link in it, or nothing if it leads nowhere
	FolderProbe                    // whether a path is a folder without setgid, as Info.Exists. A Session answers it from a stat
)

// Probe is a question about a host, as data. Probes can be compared, cached and sent together.
type Probe struct {
	Kind            ProbeKind
	Subject, Detail string
}

// Finding answers a Probe.
type Finding struct {
	Info           Info
	Output, Errors []byte
	Status         int
	// Err is set when the host could not answer this probe.
	Err error
}

// Info describes a path.
type Info struct {
	Exists              bool
	Type                fs.FileMode // 0 for a regular file
	Mode                uint32      // permission bits, with setuid, setgid and sticky
	UID, GID            int64
	Owner, Group        string
	Size                int64
	MTime, ATime, CTime int64
	Inode, Links, Dev   int64
	Blocks, BlockSize   int64
	Target              string
	// Access has the bits for reading (4), writing (2) and executing (1) that the user who looked has.
	Access uint32
}

// IsDir reports whether the path is a folder.
func (i Info) IsDir() bool { return i.Exists && i.Type == fs.ModeDir }

// IsRegular reports whether the path is a plain file.
func (i Info) IsRegular() bool { return i.Exists && i.Type == 0 }

// IsLink reports whether the path is a symbolic link.
func (i Info) IsLink() bool { return i.Exists && i.Type == fs.ModeSymlink }
