package external

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

var (
	//go:embed resident.py
	residentLoop string
	//go:embed resident_imports.py
	residentImports string
	//go:embed resident_state.py
	residentState string
	//go:embed resident_exit.py
	residentExit string
)

// forker is a host that can keep a resident. One that runs its commands as jobs cannot.
type forker interface {
	Fork(context.Context, transport.Fork) (module.Output, error)
}

// execute runs a Python module in a fork of the host's resident Python. If that declines, the module gets a Python of its own,
// as any other module gets its interpreter.
func (p *program) execute(ctx context.Context, c *module.Call, interpreter []string) (module.Output, error) {
	host, canFork := c.Host.(forker)
	where := fmt.Sprint(c.Hostname, interpreter, c.Host.Environment())
	_, hasDeclined := p.loader.declined.Load(where)
	if p.style != ansibleModule || !canFork || hasDeclined {
		return c.Host.Run(ctx, p.command(c, interpreter))
	}
	out, err := host.Fork(ctx, p.fork(c, interpreter))
	if !errors.Is(err, transport.ErrDeclined) {
		return out, err
	}
	out, err = c.Host.Run(ctx, p.command(c, interpreter))
	// A Python that is missing now may be installed later.
	if err == nil && out.Status == 0 {
		p.loader.declined.Store(where, true)
	}
	return out, err
}

func (p *program) fork(c *module.Call, interpreter []string) transport.Fork {
	code := launcher + residentImports + residentState + residentExit + residentLoop + "\nreside(sys.argv[1:])\n"
	// The code comes on standard input, so that a task which searches the list of processes finds none of its words.
	start := fmt.Sprintf("import sys;exec(sys.stdin.buffer.read(%d))", len(code))
	return transport.Fork{
		Resident: slices.Concat(interpreter, []string{"-c", start}, programNames(interpreter)), Code: code, Kind: p.moduleUtils,
		Parts: p.parts, Args: p.launchArgs(c), Stdin: p.ansibleArgs(c),
	}
}

// programNames lists the programs of which an interpreter's command starts the first that the host has.
func programNames(interpreter []string) []string {
	switch {
	case slices.Contains(interpreter, discover):
		return strings.Fields(pythons)
	case len(interpreter) > 1 && path.Base(interpreter[0]) == "env":
		return interpreter[1:2]
	}
	return interpreter[:min(1, len(interpreter))]
}
