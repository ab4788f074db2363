package fileplan

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// Entries looks at everything in a folder, in name order.
func Entries(ctx context.Context, c *module.Call, dir string) ([]Target, error) {
	return entriesOf(ctx, c, dir, false)
}

func entryProbes(ctx context.Context, c *module.Call, dir string) (probes []module.Probe, err error) {
	listing, err := c.ReadText(ctx, module.List(dir))
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(strings.FieldsFuncSeq(listing, func(r rune) bool { return r == 0 })) {
		if name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, fmt.Errorf("the host listed %q in %s", name, dir)
		}
		probes = append(probes, module.Stat(Child(dir, name)))
	}
	return probes, nil
}

func entriesOf(ctx context.Context, c *module.Call, dir string, fetched bool) (found []Target, err error) {
	probes, err := entryProbes(ctx, c, dir)
	if len(probes) > 0 && !fetched {
		err = c.Host.Prefetch(ctx, probes...)
	}
	if err != nil {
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
	return WalkTo(ctx, c, dir, math.MaxInt, follow, visit)
}

// WalkTo is Walk for a caller that will likely go only so many levels down. Each of those costs two round trips, however many
// folders it has, and each folder beyond them two.
func WalkTo(ctx context.Context, c *module.Call, dir Target, levels int, follow bool, visit func(entry Target) (bool, error)) error {
	w := walker{c, follow, visit, map[string]bool{}}
	if err := w.lookAhead(ctx, dir.Path, levels); err != nil {
		return err
	}
	return w.walk(ctx, dir.Path, []Target{dir})
}

type walker struct {
	call   *module.Call
	follow bool
	visit  func(entry Target) (bool, error)
	// fetched holds the folders whose entries have been asked about.
	fetched map[string]bool
}

// lookAhead passes over what cannot be read. The walk will meet that again, if it gets there.
func (w walker) lookAhead(ctx context.Context, top string, levels int) error {
	const maxAhead = 100_000
	for folders, seen := []string{top}, 0; levels > 0 && len(folders) > 0 && seen < maxAhead; levels-- {
		stats, err := w.fetch(ctx, folders)
		if err != nil {
			return err
		}
		seen += len(stats)
		folders = nil
		for _, stat := range stats {
			found, err := w.call.Host.Look(ctx, stat)
			if transport.IsUnreachable(err) {
				return err
			}
			if found.Info.IsDir() {
				folders = append(folders, stat.Subject)
			}
		}
	}
	return nil
}

// fetch asks about all that is in some folders.
func (w walker) fetch(ctx context.Context, folders []string) (stats []module.Probe, err error) {
	var lists []module.Probe
	for _, dir := range folders {
		lists = append(lists, module.List(dir))
	}
	// One list may be at hand, and otherwise takes one round trip just the same.
	if len(lists) > 1 {
		if err := w.call.Host.Prefetch(ctx, lists...); err != nil {
			return nil, err
		}
	}
	for _, dir := range folders {
		some, err := entryProbes(ctx, w.call, dir)
		if transport.IsUnreachable(err) {
			return nil, err
		}
		w.fetched[dir] = err == nil
		stats = append(stats, some...)
	}
	if len(stats) == 0 {
		return nil, nil
	}
	return stats, w.call.Host.Prefetch(ctx, stats...)
}

func (w walker) walk(ctx context.Context, dir string, above []Target) error {
	entries, err := entriesOf(ctx, w.call, dir, w.fetched[dir])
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
