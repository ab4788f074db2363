package execute

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/notes"
	"github.com/runner/runner/internal/run/vars"
)

// noteDir is the folder of notes on one machine. It is used as the login user, whichever user a task becomes,
// so that all tasks see the same notes.
type noteDir struct {
	hostname string
	machine  *host.Machine
	path     string
	isRoots  bool
	// unclaimed is the files that no handler has claimed yet, and asked how many handlers have been asked.
	unclaimed []string
	asked     int
}

func (d *noteDir) session() *host.Session { return &host.Session{Machine: d.machine} }

// isReachedAs reports whether a task's session has the shell that the notes are written with.
func (d *noteDir) isReachedAs(s *host.Session) bool {
	return s.Machine == d.machine && (s.Become.User == "" || d.isRoots && s.Become.User == "root")
}

// noteWriter writes notes, and reports whether they are known to be there.
type noteWriter func(*noteDir, []module.FileChange) (written bool, err error)

func (d *noteDir) write(ctx context.Context, notes []module.FileChange) (written bool, err error) {
	err = d.session().ApplyBatch(ctx, transport.Batch{Notes: notes})
	return err == nil, err
}

func (j *job) newNote(handler *playbook.Step) notes.Note {
	return notes.New(j.executor.Origin, j.executor.Tasks.Vars.Playbook().Plays, j.Host.Name, handler)
}

// readNotes finds the folder on a machine and what is in it, once for each play.
func (j *job) readNotes(ctx context.Context, on *vars.Host) (*noteDir, error) {
	h := j.handlers()
	if dir := h.dirs[on]; dir != nil {
		return dir, j.claimNotes(ctx, dir)
	}
	dir, err := j.findNoteDir(ctx, on)
	if err != nil {
		return nil, err
	}
	listing, err := dir.session().Look(ctx, module.List(dir.path))
	if err != nil {
		return nil, err
	}
	dir.unclaimed = strings.FieldsFunc(string(listing.Output), func(r rune) bool { return r == 0 })
	if err := j.claimNotes(ctx, dir); err != nil {
		return nil, err
	}
	h.dirs[on] = dir
	return dir, nil
}

func (j *job) findNoteDir(ctx context.Context, on *vars.Host) (*noteDir, error) {
	t := j.taskOf(on, j.Batch.Play.Step, j.facts)
	machine, err := j.executor.machineOf(t)
	if err != nil {
		return nil, err
	}
	stateDir, err := t.Setting("runner_state_dir")
	if err != nil {
		return nil, err
	}
	dir := &noteDir{hostname: on.Name, machine: machine}
	dir.isRoots, err = dir.session().IsRoot(ctx)
	if err != nil {
		return nil, err
	}
	byDefault := "~/.local/state/runner"
	if dir.isRoots {
		byDefault = "/var/lib/runner"
	}
	dir.path, err = dir.session().Expand(ctx, cmp.Or(stateDir, byDefault)+"/handlers")
	return dir, err
}

// claimNotes finds the notes of the handlers that the play has by now. Of the copies of one handler, the last gets them.
func (j *job) claimNotes(ctx context.Context, dir *noteDir) error {
	handlers := j.Batch.Handlers()
	if len(dir.unclaimed) == 0 || dir.asked == len(handlers) {
		return nil
	}
	for _, handler := range slices.Backward(handlers) {
		if err := j.claimNotesOf(ctx, dir, handler); err != nil {
			return err
		}
	}
	dir.asked = len(handlers)
	return nil
}

func (j *job) claimNotesOf(ctx context.Context, dir *noteDir, handler *playbook.Step) error {
	h, own := j.handlers(), j.newNote(handler)
	for at, name := range slices.Backward(dir.unclaimed) {
		found := &note{handler: handler, dir: dir, name: name, isLeft: true}
		owner, stored, err := own.OwnerOf(name, func() ([]byte, error) {
			read, err := dir.session().Look(ctx, module.Read(found.path()))
			return read.Output, err
		})
		if err != nil {
			return err
		}
		switch owner {
		case notes.ThisRun:
			h.notes = append(h.notes, found)
			dir.unclaimed = slices.Delete(dir.unclaimed, at, at+1)
		case notes.OtherInventory:
			j.executor.Say(event.Warning, fmt.Sprintf(
				"The handler %q of %s is due from a run with another inventory (%s), and is left for that one. To drop it, delete %s.",
				handler.Name, j.Host.Name, strings.Join(stored.Inventory.Absolute, ", "), found.path()))
		}
	}
	return nil
}

// writeNotes notes the task's handlers that have no note yet.
func (j *job) writeNotes(ctx context.Context, on *vars.Host, write noteWriter) error {
	j.state.notesMu.Lock()
	defer j.state.notesMu.Unlock()
	dir, err := j.readNotes(ctx, on)
	if err != nil {
		return err
	}
	h := j.handlers()
	changes := []module.FileChange{{Op: transport.MakeDir, Path: dir.path}}
	var added []*note
	for _, handler := range j.handlersToRun {
		if known := h.noteOf(handler); known != nil {
			j.relyOn(known)
			continue
		}
		stored := j.newNote(handler)
		n := &note{handler: handler, dir: dir, name: stored.FileName()}
		added = append(added, n)
		changes = append(changes, module.FileChange{Op: transport.Write, Path: n.path(), Content: stored.Content(), Mode: 0o600, HasMode: true})
	}
	if len(added) == 0 {
		return nil
	}
	written, err := write(dir, changes)
	if err != nil {
		return fmt.Errorf("cannot note the handler, so the change was not made (see runner_state_dir): %w", err)
	}
	if !written {
		return nil
	}
	h.notes = append(h.notes, added...)
	for _, n := range added {
		j.relyOn(n)
	}
	return nil
}

func (j *job) relyOn(n *note) {
	if !slices.Contains(j.noted, n) {
		j.noted = append(j.noted, n)
		n.reliedOn++
	}
}

func (j *job) dropNotes(which func(*note) bool) error {
	j.state.notesMu.Lock()
	defer j.state.notesMu.Unlock()
	h := j.handlers()
	byDir := map[*noteDir][]module.FileChange{}
	for _, n := range h.notes {
		if which(n) && !j.executor.Check {
			byDir[n.dir] = append(byDir[n.dir], module.FileChange{Op: transport.Remove, Path: n.path()})
		}
	}
	for dir, changes := range byDir {
		if _, err := dir.write(j.ctx, changes); err != nil {
			return err
		}
	}
	h.notes = slices.DeleteFunc(h.notes, which)
	return nil
}
