package modules

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/runner/runner/internal/transport"
)

// Stat asks about a path, without following a link. The answer is in Finding.Info.
func Stat(path string) Probe { return Probe{Kind: transport.StatProbe, Subject: path} }

// Read asks for a file's content, which is empty if the file is missing. The answer is in Finding.Output.
func Read(path string) Probe { return Probe{Kind: transport.ReadProbe, Subject: path} }

// Query runs a command that changes nothing. It may be run ahead of its task, or more than once.
func Query(argv ...string) Probe {
	return Probe{Kind: transport.QueryProbe, Subject: strings.Join(argv, "\x00")}
}

func sumProbe(path, algorithm string) Probe {
	return Probe{Kind: transport.SumProbe, Subject: path, Detail: algorithm}
}

func listProbe(path string) Probe { return Probe{Kind: transport.ListProbe, Subject: path} }

// missing is the error for something that an earlier task may yet make.
type missing string

func (m missing) Error() string { return string(m) }
func (m missing) Unwrap() error { return fs.ErrNotExist }

func missingf(format string, args ...any) error { return missing(fmt.Sprintf(format, args...)) }

func (c *Call) read(ctx context.Context, probe Probe) (string, error) {
	found, err := c.Host.Look(ctx, probe)
	return string(found.Output), err
}
