// Package notes is the stored form of a due handler: one file in runner_state_dir/handlers on the machine that was changed.
//
// The file's name is v3-HANDLER-ORIGIN. HANDLER is a hash of the host, the play, the role and the handler, and ORIGIN one of
// what the content spells out: the inventory, the playbook, and which of its plays of that name it was.
// A version 2 note names no playbook, and a version 1 note, v1-HANDLER, no inventory either. So any may run those.
package notes

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
)

// Note says that a handler is due on a host.
type Note struct {
	Version string `json:"version"`
	Host    string `json:"host"`
	Play    string `json:"play"`
	Role    string `json:"role"`
	Handler string `json:"handler"`
	Origin
	// EarlierPlays counts the plays of the same name that come before this one.
	EarlierPlays int `json:"earlier_plays"`

	key string
}

// New describes a handler of one of the plays.
func New(origin Origin, plays []*playbook.Play, hostname string, handler *playbook.Step) Note {
	note := Note{Version: "3", Host: hostname, Play: handler.Play.Name, Role: handler.RoleName(), Handler: handler.Name, Origin: origin}
	for _, earlier := range before(plays, handler.Play) {
		if earlier.Name == note.Play {
			note.EarlierPlays++
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", note.Host, note.Play, note.Role, note.Handler, twinsBefore(handler)))
	note.key = fmt.Sprintf("%.16x", sum)
	return note
}

// twinsBefore tells apart the handlers of one name, as when a play calls a role twice.
func twinsBefore(handler *playbook.Step) int {
	twins := handler.Twin
	if handler.Dialect.Handlers.ByName {
		return twins
	}
	for _, other := range before(handler.Play.Handlers, handler) {
		if other.Name == handler.Name && other.RoleName() == handler.RoleName() {
			twins++
		}
	}
	return twins
}

func before[T comparable](all []T, one T) []T { return all[:max(0, slices.Index(all, one))] }

// FileName is the name under which the note is written.
func (n Note) FileName() string {
	origin := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", n.Inventory.Absolute, n.Playbook, n.EarlierPlays))
	return fmt.Sprintf("v3-%s-%.8x", n.key, origin)
}

// Content is what the file holds.
func (n Note) Content() []byte {
	content, _ := json.Marshal(n)
	return append(content, '\n')
}

// Owner is who is to run the handler of a stored note.
type Owner int

// The owners.
const (
	OtherHandler Owner = iota
	OtherPlaybook
	OtherInventory
	ThisRun
)

// OwnerOf compares a stored file with this note. It reads the file only if the name does not tell.
func (n Note) OwnerOf(fileName string, read func() ([]byte, error)) (owner Owner, stored Note, err error) {
	if fileName == n.FileName() || fileName == "v1-"+n.key {
		return ThisRun, n, nil
	}
	if !strings.HasPrefix(fileName, "v2-"+n.key) && !strings.HasPrefix(fileName, "v3-"+n.key) {
		return OtherHandler, stored, nil
	}
	content, err := read()
	if err != nil {
		return OtherHandler, stored, err
	}
	// A damaged note must not make a handler get lost.
	if json.Unmarshal(content, &stored) != nil {
		return ThisRun, n, nil
	}
	return n.ownerOf(stored, exists), stored, nil
}

func (n Note) ownerOf(stored Note, stillThere func(string) bool) Owner {
	namesPlaybook := stored.Playbook != ""
	if namesPlaybook && (stored.EarlierPlays != n.EarlierPlays || !isSamePlaybook(n.Playbook, stored.Playbook, stillThere)) {
		return OtherPlaybook
	}
	if !n.Inventory.succeeds(stored.Inventory, stillThere) {
		return OtherInventory
	}
	return ThisRun
}
