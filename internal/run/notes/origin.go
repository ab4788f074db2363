package notes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Origin tells apart the runs that may meet on one machine, as all do that have localhost.
type Origin struct {
	Inventory Inventory `json:"inventory"`
	// Playbook is an absolute path, or the name of a built-in one.
	Playbook string `json:"playbook"`
}

// Inventory is the files and folders given with -i.
type Inventory struct {
	Absolute []string `json:"absolute"`
	// Relative has the same, as seen from the playbook's folder.
	Relative []string `json:"relative"`
}

// NewOrigin leaves out lists of hosts such as "a,b,", which differ from run to run.
func NewOrigin(inventories []string, playbook string) Origin {
	origin := Origin{Playbook: playbook}
	base, _ := os.Getwd()
	if !source.IsBuiltin(playbook) {
		origin.Playbook, _ = filepath.Abs(playbook)
		base = filepath.Dir(origin.Playbook)
	}
	for _, name := range inventories {
		absolute, err := filepath.Abs(name)
		if err != nil || !exists(absolute) {
			continue
		}
		relative, _ := filepath.Rel(base, absolute)
		origin.Inventory.Absolute = append(origin.Inventory.Absolute, absolute)
		origin.Inventory.Relative = append(origin.Inventory.Relative, relative)
	}
	slices.Sort(origin.Inventory.Absolute)
	slices.Sort(origin.Inventory.Relative)
	return origin
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// succeeds reports whether this inventory is the one that an earlier run had: the same files, perhaps named by
// their folder, or those in the same place of a project that has since been moved or checked out anew.
func (i Inventory) succeeds(earlier Inventory, stillThere func(string) bool) bool {
	if sameSources(i.Absolute, earlier.Absolute) {
		return true
	}
	return sameSources(i.Relative, earlier.Relative) && !slices.ContainsFunc(earlier.Absolute, stillThere)
}

func sameSources(a, b []string) bool {
	inside := func(file, dir string) bool { return filepath.Dir(file) == dir }
	return slices.EqualFunc(a, b, func(x, y string) bool { return x == y || inside(x, y) || inside(y, x) })
}

// isSamePlaybook also takes a file of the same name for one that has since been moved or checked out anew.
func isSamePlaybook(now, earlier string, stillThere func(string) bool) bool {
	name := func(file string) string { return filepath.Base(strings.TrimPrefix(file, source.BuiltinPrefix)) }
	return now == earlier || name(now) == name(earlier) && !stillThere(earlier)
}
