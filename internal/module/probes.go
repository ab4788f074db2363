package module

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// Stat asks about a path, without following a link. The answer is in Finding.Info.
func Stat(path string) Probe { return Probe{Kind: transport.StatProbe, Subject: path} }

// Read asks for a file's content, which is empty if the file is missing. The answer is in Finding.Output.
func Read(path string) Probe { return Probe{Kind: transport.ReadProbe, Subject: path} }

// Query runs a command that changes nothing. It may be run ahead of its task, or more than once.
func Query(argv ...string) Probe {
	return Probe{Kind: transport.QueryProbe, Subject: strings.Join(argv, "\x00")}
}

// Sum asks for a file's checksum, which is empty if the file is missing.
func Sum(path, algorithm string) Probe {
	return Probe{Kind: transport.SumProbe, Subject: path, Detail: algorithm}
}

// List asks for the names in a folder, each ended by a zero byte.
func List(path string) Probe { return Probe{Kind: transport.ListProbe, Subject: path} }

// Folder asks whether a path is a folder that gives no group to what is made in it. The answer is in Finding.Info.Exists.
// Unlike a Stat, it still holds after a file was written there.
func Folder(path string) Probe { return Probe{Kind: transport.FolderProbe, Subject: path} }

// RealPath asks for a path with no link in it, which is empty if it leads nowhere.
func RealPath(path string) Probe { return Probe{Kind: transport.RealPathProbe, Subject: path} }

// Missing is the error for something that an earlier task may yet make.
type Missing string

func (m Missing) Error() string { return string(m) }
func (m Missing) Unwrap() error { return fs.ErrNotExist }

// Missingf formats a Missing.
func Missingf(format string, args ...any) error { return Missing(fmt.Sprintf(format, args...)) }

// ReadText answers a probe with its output as text.
func (c *Call) ReadText(ctx context.Context, probe Probe) (string, error) {
	found, err := c.Host.Look(ctx, probe)
	return string(found.Output), err
}

// NoProbes lets the engine look ahead past a task that does not touch the host.
func NoProbes(*Call) []Probe { return []Probe{} }
