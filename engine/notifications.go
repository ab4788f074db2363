package engine

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/modules"
)

// A notification is recorded on the host before the change that causes it, and removed after its handler
// has run. A run that dies in between therefore leaves it for the next.

const notificationVersion = "1"

// handlerState is one host's notifications.
type handlerState struct {
	// due was notified in this run, and inherited in an earlier one. recorded is on the host; fresh, what the current task wrote.
	due, inherited, recorded map[*playbook.Step]bool
	fresh                    []*playbook.Step
	// touched says that the current task may have changed something.
	touched bool
	// loadedFor is the play whose records have been read, and dir is where they are.
	loadedFor *playbook.Play
	dir       string
}

func (h *handlerState) knownProbe() (modules.Probe, bool) {
	return modules.Probe{Kind: transport.ListProbe, Subject: h.dir}, h.dir != ""
}

func (v *view) notification(handler *playbook.Step) (path string, content []byte) {
	key := map[string]string{"host": v.member.name, "play": handler.Play.Name, "role": handler.RoleName(), "handler": handler.Name}
	// The same role may be in a play twice, and each call has its own handlers.
	twins := 0
	for _, other := range handler.Play.Handlers[:slices.Index(handler.Play.Handlers, handler)] {
		if other.Name == handler.Name && other.RoleName() == handler.RoleName() {
			twins++
		}
	}
	name := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d", key["host"], key["play"], key["role"], key["handler"], twins))
	key["version"] = notificationVersion
	content, _ = json.Marshal(key)
	return fmt.Sprintf("%s/v%s-%.16x", v.member.handlers.dir, notificationVersion, name), append(content, '\n')
}

// stateSession is the login user's, whichever user a task becomes, so that all tasks see the same records.
func (v *view) stateSession(ctx context.Context) (*host.Session, error) {
	machine, err := v.machine()
	if err != nil {
		return nil, err
	}
	session := &host.Session{Machine: machine}
	h := &v.member.handlers
	if h.loadedFor == v.play {
		return session, nil
	}
	s := settings{scope: (&view{ctx: ctx, batch: v.batch, member: v.member, step: v.play.Step}).scope()}
	dir := s.text("runner_state_dir")
	if root, err := session.IsRoot(ctx); err != nil || s.err != nil {
		return nil, cmp.Or(err, s.err)
	} else if dir == "" && root {
		dir = "/var/lib/runner"
	} else if dir == "" {
		dir = "~/.local/state/runner"
	}
	if h.dir, err = session.Expand(ctx, dir+"/handlers"); err != nil {
		return nil, err
	}
	probe, _ := h.knownProbe()
	found, err := session.Look(ctx, probe)
	if err != nil {
		return nil, err
	}
	h.loadedFor = v.play
	h.recorded = map[*playbook.Step]bool{}
	h.inherited = map[*playbook.Step]bool{}
	for _, handler := range v.play.Handlers {
		if name, _ := v.notification(handler); slices.Contains(strings.Split(string(found.Output), "\x00"), path.Base(name)) {
			h.recorded[handler], h.inherited[handler] = true, true
		}
	}
	return session, nil
}

func (h *handlerState) notify(handler *playbook.Step) {
	if h.due == nil {
		h.due = map[*playbook.Step]bool{}
	}
	h.due[handler] = true
}

func (v *view) recordNotifications(ctx context.Context) error {
	if len(v.step.Notify) == 0 || v.options.Check {
		return nil
	}
	session, err := v.stateSession(ctx)
	if err != nil {
		return err
	}
	h := &v.member.handlers
	changes := []modules.FileChange{{Op: transport.MakeDir, Path: h.dir}}
	added := slices.DeleteFunc(slices.Clone(v.step.Notify), func(handler *playbook.Step) bool { return h.recorded[handler] })
	for _, handler := range added {
		// The name is the record; its content is for people.
		name, content := v.notification(handler)
		changes = append(changes, modules.FileChange{Op: transport.Write, Path: name, Content: content, Mode: 0o600, HasMode: true})
	}
	if len(added) == 0 {
		return nil
	} else if err := session.Apply(ctx, changes...); err != nil {
		return fmt.Errorf("cannot record the notification, so the change was not made (see runner_state_dir): %w", err)
	}
	for _, handler := range added {
		h.recorded[handler], h.fresh = true, append(h.fresh, handler)
	}
	return nil
}

func (v *view) dropRecords(handlers ...*playbook.Step) error {
	h := &v.member.handlers
	var changes []modules.FileChange
	for _, handler := range handlers {
		if h.recorded[handler] && !v.options.Check {
			name, _ := v.notification(handler)
			changes = append(changes, modules.FileChange{Op: transport.Remove, Path: name})
			delete(h.recorded, handler)
		}
	}
	if len(changes) == 0 {
		return nil
	}
	session, err := v.stateSession(v.ctx)
	if err != nil {
		return err
	}
	return session.Apply(v.ctx, changes...)
}

// settleNotifications makes a task's handlers due if it changed something, and takes back its records if it did not.
func (v *view) settleNotifications(o outcome) outcome {
	h := &v.member.handlers
	fresh, touched := h.fresh, h.touched
	defer func() { h.fresh, h.touched = nil, false }()
	switch status := o.status(); {
	case status == Changed:
		for _, handler := range v.step.Notify {
			h.notify(handler)
		}
		return o.with(v.recordNotifications(v.ctx))
	case status == Unreachable || v.ctx.Err() != nil:
	case status == Failed && touched && !v.rescuable:
		// It may have got halfway, so the records stay for the next run.
	default:
		return o.with(v.dropRecords(fresh...))
	}
	return o
}
