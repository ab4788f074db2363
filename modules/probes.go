package modules

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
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

// target is a path on the host, and what is there.
type target struct {
	path string
	transport.Info
}

// parentOf does not clean the path, since ".." after a link is for the host to resolve.
func parentOf(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	} else if strings.HasPrefix(name, "/") {
		return "/"
	}
	return "."
}

func child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// locate expands "~" and looks at a path. With follow, the result is the end of any chain of links.
func (c *Call) locate(ctx context.Context, name string, follow bool) (target, error) {
	const maxLinks = 40
	name, err := c.Host.Expand(ctx, name)
	for links := 0; err == nil; links++ {
		var found Finding
		if found, err = c.Host.Look(ctx, Stat(name)); err != nil || !follow || !found.Info.IsLink() {
			return target{name, found.Info}, err
		}
		if links == maxLinks {
			err = fmt.Errorf("%s is a link that leads back to itself", name)
		} else if path.IsAbs(found.Info.Target) {
			name = found.Info.Target
		} else {
			name = child(parentOf(name), found.Info.Target)
		}
	}
	return target{}, err
}

func (c *Call) read(ctx context.Context, probe Probe) (string, error) {
	found, err := c.Host.Look(ctx, probe)
	return string(found.Output), err
}

// entries looks at everything in a folder, in name order.
func (c *Call) entries(ctx context.Context, dir string) ([]target, error) {
	listing, err := c.read(ctx, listProbe(dir))
	var probes []Probe
	for _, name := range slices.Sorted(strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 })) {
		if name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("the host listed %q in %s", name, dir)
		}
		probes = append(probes, Stat(child(dir, name)))
	}
	if err == nil && len(probes) > 0 {
		err = c.Host.Prefetch(ctx, probes...)
	}
	var found []target
	for i := 0; i < len(probes) && err == nil; i++ {
		var entry target
		if entry, err = c.locate(ctx, probes[i].Subject, false); entry.Exists {
			found = append(found, entry)
		}
	}
	return found, err
}

// walk visits everything below dir, without following links. visit says whether to enter a folder.
func (c *Call) walk(ctx context.Context, dir string, visit func(entry target) (bool, error)) error {
	entries, err := c.entries(ctx, dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		var enter bool
		if enter, err = visit(entries[i]); enter && err == nil && entries[i].IsDir() {
			err = c.walk(ctx, entries[i].path, visit)
		}
	}
	return err
}

// run runs commands in order, and fails with what the first one that fails said.
func (c *Call) run(ctx context.Context, commands ...Command) error {
	for _, command := range commands {
		out, err := c.Host.Run(ctx, command)
		if err != nil {
			return err
		}
		if out.Status != 0 {
			// Secrets are hidden before the text is cut, which could leave half of one.
			said := c.Env.Secrets().Hide(cmp.Or(strings.TrimSpace(string(out.Stderr)), strings.TrimSpace(string(out.Stdout))))
			return fmt.Errorf("%s exited with %d: %s", command.Argv[0], out.Status, said[max(0, len(said)-2000):])
		}
	}
	return nil
}

func argv(words ...string) Command { return Command{Argv: words} }

// running makes a plan changed, with commands as its action, if there are any.
func (c *Call) running(plan Plan, commands []Command) Plan {
	if len(commands) > 0 {
		plan.Changed = true
		plan.Act = func(ctx context.Context, _ *Result) error { return c.run(ctx, commands...) }
	}
	return plan
}

func (c *Call) managers(ctx context.Context) (host.Managers, error) {
	found, err := c.read(ctx, host.ManagersProbe())
	return strings.Fields(found), err
}
