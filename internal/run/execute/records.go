package execute

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
)

// A due handler is one file in runner_state_dir/handlers. In version 1 its name was v1-HANDLER, where HANDLER is
// a hash of the host, the play, the role and the handler. In version 2 it is v2-HANDLER-INVENTORY, and its content
// says which inventory that is.

// InventoryID tells apart the inventories whose runs may meet on one machine, as all do that have localhost.
type InventoryID struct {
	// Absolute lists the files and folders given with -i. Relative has the same, as seen from the playbook's folder.
	Absolute []string `json:"absolute"`
	Relative []string `json:"relative"`
}

// NewInventoryID leaves out lists of hosts such as "a,b,", which differ from run to run.
func NewInventoryID(sources []string, playbookDir string) (id InventoryID) {
	base, _ := filepath.Abs(playbookDir)
	for _, name := range sources {
		if absolute, err := filepath.Abs(name); err == nil && exists(absolute) {
			relative, _ := filepath.Rel(base, absolute)
			id.Absolute, id.Relative = append(id.Absolute, absolute), append(id.Relative, relative)
		}
	}
	slices.Sort(id.Absolute)
	slices.Sort(id.Relative)
	return id
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// succeeds reports whether this inventory is the one that an earlier run had: the same files, perhaps named by
// their folder, or those in the same place of a project that has since been moved or checked out anew.
func (id InventoryID) succeeds(earlier InventoryID, stillThere func(string) bool) bool {
	return sameSources(id.Absolute, earlier.Absolute) ||
		sameSources(id.Relative, earlier.Relative) && !slices.ContainsFunc(earlier.Absolute, stillThere)
}

func sameSources(a, b []string) bool {
	return slices.EqualFunc(a, b, func(x, y string) bool {
		inside := func(file, dir string) bool { return filepath.Dir(file) == dir }
		return x == y || inside(x, y) || inside(y, x)
	})
}

// handlerKey is the part of a record's name that both versions have.
func handlerKey(hostname string, handler *playbook.Step) string {
	// The same role may be in a play twice, and each call has its own handlers.
	twins := handler.Twin
	for _, other := range handler.Play.Handlers[:max(0, slices.Index(handler.Play.Handlers, handler))] {
		if !handler.Ansible && other.Name == handler.Name && other.RoleName() == handler.RoleName() {
			twins++
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", hostname, handler.Play.Name, handler.RoleName(), handler.Name, twins))
	return fmt.Sprintf("%.16x", sum)
}

func (id InventoryID) recordName(key string) string {
	return fmt.Sprintf("v2-%s-%.8x", key, sha256.Sum256([]byte(strings.Join(id.Absolute, "\x00"))))
}

// recordContent is what a record of version 2 holds. All but the inventory is for people.
type recordContent struct {
	Version   string      `json:"version"`
	Host      string      `json:"host"`
	Play      string      `json:"play"`
	Role      string      `json:"role"`
	Handler   string      `json:"handler"`
	Inventory InventoryID `json:"inventory"`
}

func (id InventoryID) recordContent(hostname string, handler *playbook.Step) []byte {
	content, _ := json.Marshal(recordContent{"2", hostname, handler.Play.Name, handler.RoleName(), handler.Name, id})
	return append(content, '\n')
}
