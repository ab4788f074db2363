package modules

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/transport"
)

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
		entry, err = c.locate(ctx, probes[i].Subject, false)
		if entry.Exists {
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

func (c *Call) regularFile(ctx context.Context, name string) (target, error) {
	at, err := c.locate(ctx, name, true)
	if err == nil && !at.Exists {
		err = missingf("%s does not exist on the host", name)
	} else if err == nil && !at.IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	return at, err
}
