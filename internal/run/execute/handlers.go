package execute

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/vars"
)

// A notification is recorded before the change that causes it, on the machine that is changed, and removed after
// its handler has run. A run that dies in between therefore leaves it for the next.

// handlerState is one host's records in the current play.
type handlerState struct {
	play *playbook.Play
	// used holds the machines that tasks which notify have run on, and that must therefore answer.
	used     map[*vars.Host]bool
	askedOwn bool
	dirs     map[*vars.Host]*recordDir
	// records is all that are known to exist. Of those, inherited come from earlier runs and have not been handed out,
	// and doubtful come from a task that failed and may yet be rescued.
	records, inherited, doubtful []record
}

// recordDir is the folder of records on one machine. It is used as the login user, whichever user a task becomes,
// so that all tasks see the same records.
type recordDir struct {
	machine *host.Machine
	path    string
	// names is the files that no handler has claimed yet, and handlers how many of those have been asked.
	names    []string
	handlers int
}

type record struct {
	handler *playbook.Step
	dir     *recordDir
	name    string
}

func (r record) path() string { return r.dir.path + "/" + r.name }

func (j *job) handlers() *handlerState {
	h := &j.state.handlers
	if h.play != j.Batch.Play {
		*h = handlerState{play: j.Batch.Play, used: map[*vars.Host]bool{}, dirs: map[*vars.Host]*recordDir{}}
	}
	return h
}

// LeftDue returns the handlers that earlier runs have left due. That of a role which was skipped waits for a run that enters it.
func (e *Executor) LeftDue(ctx context.Context, scheduled schedule.Job) (due []*playbook.Step, _ schedule.Result) {
	j := e.start(ctx, scheduled)
	canRun := func(handler *playbook.Step) bool {
		if handler.Ansible && handler.Role != nil {
			_, ran := e.rolesRun.Load(roleRun{j.Batch.Play, handler.Role.Name, j.Host})
			return ran
		}
		return handler.Role == nil || j.role(handler) != nil
	}
	if !slices.ContainsFunc(j.Batch.Handlers(), canRun) {
		return nil, schedule.Result{}
	}
	h := j.handlers()
	for _, on := range slices.SortedFunc(maps.Keys(h.used), func(a, b *vars.Host) int { return cmp.Compare(a.Name, b.Name) }) {
		if _, err := j.readRecords(ctx, on); err != nil && !j.Batch.Play.Ansible {
			j.event.Task = "Look for handlers that are due"
			return nil, j.reportFailure(err)
		}
	}
	// A host on which no task that notifies has run may have records too, of a task that is now skipped or of version 1.
	// But it may as well be down, or not made yet, which is no failure.
	if !h.askedOwn || h.dirs[j.Host] != nil {
		h.askedOwn = true
		_, _ = j.readRecords(ctx, j.Host)
	}
	h.inherited = slices.DeleteFunc(h.inherited, func(r record) bool {
		if canRun(r.handler) {
			due = append(due, r.handler)
		}
		return canRun(r.handler)
	})
	return due, schedule.Result{}
}

// readRecords finds the folder on a machine and what is in it, once for each play.
func (j *job) readRecords(ctx context.Context, on *vars.Host) (*recordDir, error) {
	h := j.handlers()
	if dir := h.dirs[on]; dir != nil {
		return dir, j.claimRecords(ctx, dir)
	}
	dir, err := j.findRecordDir(ctx, on)
	if err != nil {
		return nil, err
	}
	listing, err := (&host.Session{Machine: dir.machine}).Look(ctx, module.List(dir.path))
	if err != nil {
		return nil, err
	}
	dir.names = strings.FieldsFunc(string(listing.Output), func(r rune) bool { return r == 0 })
	if err := j.claimRecords(ctx, dir); err != nil {
		return nil, err
	}
	h.dirs[on] = dir
	return dir, nil
}

// claimRecords finds the records of the handlers that the play has by now. Of the copies of one handler, the last gets them.
func (j *job) claimRecords(ctx context.Context, dir *recordDir) error {
	h, handlers, session := j.handlers(), j.Batch.Handlers(), &host.Session{Machine: dir.machine}
	for i := len(handlers) - 1; i >= 0 && len(dir.names) > 0 && dir.handlers != len(handlers); i-- {
		key := handlerKey(j.Host.Name, handlers[i])
		for at := len(dir.names) - 1; at >= 0; at-- {
			found := record{handlers[i], dir, dir.names[at]}
			if ours, err := j.isOurs(ctx, session, found, key); err != nil {
				return err
			} else if ours {
				h.records, h.inherited, dir.names = append(h.records, found), append(h.inherited, found), slices.Delete(dir.names, at, at+1)
			}
		}
	}
	dir.handlers = len(handlers)
	return nil
}

func (j *job) findRecordDir(ctx context.Context, on *vars.Host) (*recordDir, error) {
	t := j.taskOf(on, j.Batch.Play.Step, j.gatherFacts)
	machine, err := j.executor.machineOf(t)
	if err != nil {
		return nil, err
	}
	session := &host.Session{Machine: machine}
	dir, errSetting := t.Setting("runner_state_dir")
	if root, err := session.IsRoot(ctx); err != nil || errSetting != nil {
		return nil, cmp.Or(err, errSetting)
	} else if dir == "" && root {
		dir = "/var/lib/runner"
	} else if dir == "" {
		dir = "~/.local/state/runner"
	}
	dir, err = session.Expand(ctx, dir+"/handlers")
	return &recordDir{machine: machine, path: dir}, err
}

// isOurs reports whether a file is a record of its handler that this run is to carry out. One of version 1 names no inventory, and is.
func (j *job) isOurs(ctx context.Context, session *host.Session, r record, key string) (bool, error) {
	id := j.executor.Inventory
	if r.name == "v1-"+key || r.name == id.recordName(key) {
		return true, nil
	} else if !strings.HasPrefix(r.name, "v2-"+key) {
		return false, nil
	}
	found, err := session.Look(ctx, module.Read(r.path()))
	var content recordContent
	if err != nil || json.Unmarshal(found.Output, &content) != nil || id.succeeds(content.Inventory, exists) {
		return err == nil, err
	}
	j.executor.Say(event.Warning, fmt.Sprintf("The handler %q of %s is due from a run with another inventory (%s), and is left for that one. "+
		"To drop it, delete %s.", r.handler.Name, j.Host.Name, strings.Join(content.Inventory.Absolute, ", "), r.path()))
	return false, nil
}

// Done removes the records of a handler that has run.
func (e *Executor) Done(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	return j.reportFailure(j.dropRecords(func(r record) bool { return playbook.IsSameHandler(r.handler, j.Step) }))
}

// Rescued removes the records of the tasks whose failure a rescue has made good, as Ansible runs no handler for those.
func (e *Executor) Rescued(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	doubtful := slices.Clone(j.handlers().doubtful)
	return j.reportFailure(j.dropRecords(func(r record) bool { return slices.Contains(doubtful, r) }))
}

func (j *job) dropRecords(which func(record) bool) error {
	h := j.handlers()
	byDir := map[*recordDir][]module.FileChange{}
	for _, r := range h.records {
		if which(r) && !j.executor.Check {
			byDir[r.dir] = append(byDir[r.dir], module.FileChange{Op: transport.Remove, Path: r.path()})
		}
	}
	for dir, changes := range byDir {
		if err := (&host.Session{Machine: dir.machine}).Apply(j.ctx, changes...); err != nil {
			return err
		}
	}
	for _, list := range []*[]record{&h.records, &h.inherited, &h.doubtful} {
		*list = slices.DeleteFunc(*list, which)
	}
	return nil
}
