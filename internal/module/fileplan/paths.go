// Package fileplan works out how a host's files differ from what a task wants, for all modules that write or edit them.
package fileplan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// Target is a path on the host, and what is there.
type Target struct {
	Path string
	transport.Info
}

// ParentOf does not clean the path, since ".." after a link is for the host to resolve.
func ParentOf(name string) string {
	dir, _ := path.Split(strings.TrimRight(name, "/"))
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		return trimmed
	}
	if strings.HasPrefix(name, "/") {
		return "/"
	}
	return "."
}

// Child joins a folder and a name without cleaning them.
func Child(dir, name string) string { return strings.TrimSuffix(dir, "/") + "/" + name }

// Locate expands "~" and looks at a path. With follow, the result is the end of any chain of links.
func Locate(ctx context.Context, c *module.Call, name string, follow bool) (Target, error) {
	const maxLinks = 40
	name, err := c.Host.Expand(ctx, name)
	if err != nil {
		return Target{}, err
	}
	for range maxLinks + 1 {
		found, err := c.Host.Look(ctx, module.Stat(name))
		if err != nil || !follow || !found.Info.IsLink() {
			return Target{name, found.Info}, err
		}
		if path.IsAbs(found.Info.Target) {
			name = found.Info.Target
		} else {
			name = Child(ParentOf(name), found.Info.Target)
		}
	}
	return Target{}, fmt.Errorf("%s is a link that leads back to itself", name)
}

// Entries looks at everything in a folder, in name order.
func Entries(ctx context.Context, c *module.Call, dir string) (found []Target, err error) {
	listing, err := c.ReadText(ctx, module.List(dir))
	if err != nil || listing == "" {
		return nil, err
	}
	var probes []module.Probe
	for _, name := range slices.Sorted(strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 })) {
		if name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("the host listed %q in %s", name, dir)
		}
		probes = append(probes, module.Stat(Child(dir, name)))
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return nil, err
	}
	for _, probe := range probes {
		entry, err := Locate(ctx, c, probe.Subject, false)
		if err != nil {
			return nil, err
		}
		if entry.Exists {
			found = append(found, entry)
		}
	}
	return found, nil
}

// Walk visits everything below dir: all entries of a folder, and then what is in them. visit says whether to enter a folder.
// With follow, it may enter one through a link, unless the walk is inside that folder already.
func Walk(ctx context.Context, c *module.Call, dir Target, follow bool, visit func(entry Target) (bool, error)) error {
	return walker{c, follow, visit}.walk(ctx, dir.Path, []Target{dir})
}

type walker struct {
	call   *module.Call
	follow bool
	visit  func(entry Target) (bool, error)
}

func (w walker) walk(ctx context.Context, dir string, above []Target) error {
	entries, err := Entries(ctx, w.call, dir)
	if err != nil {
		return err
	}
	var toEnter []Target
	for _, entry := range entries {
		enter, err := w.visit(entry)
		if err != nil {
			return err
		}
		if enter {
			toEnter = append(toEnter, entry)
		}
	}
	for _, entry := range toEnter {
		if err := w.enter(ctx, entry, above); err != nil {
			return err
		}
	}
	return nil
}

func (w walker) enter(ctx context.Context, entry Target, above []Target) (err error) {
	folder := entry
	if w.follow && entry.IsLink() {
		folder, err = Locate(ctx, w.call, entry.Path, true)
	}
	if err != nil || !folder.IsDir() || slices.ContainsFunc(above, folder.IsSameFile) {
		return err
	}
	return w.walk(ctx, entry.Path, append(above, folder))
}

// IsSameFile reports whether both are names of one file or folder.
func (t Target) IsSameFile(other Target) bool {
	return t.Exists && other.Exists && t.Inode == other.Inode && t.Dev == other.Dev
}

// RegularFile is Locate for a file that must be there.
func RegularFile(ctx context.Context, c *module.Call, name string) (Target, error) {
	at, err := Locate(ctx, c, name, true)
	if err == nil && !at.Exists {
		err = module.Missingf("%s does not exist on the host", name)
	} else if err == nil && !at.IsRegular() {
		err = fmt.Errorf("%s is not a regular file", name)
	}
	return at, err
}

// ReadFile returns the content of a file that must be there.
func ReadFile(ctx context.Context, c *module.Call, name string) (string, error) {
	at, err := RegularFile(ctx, c, name)
	if err != nil {
		return "", err
	}
	return c.ReadText(ctx, module.Read(at.Path))
}
