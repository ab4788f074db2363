package execute

import (
	"slices"
	"sync"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
)

// editLocks makes hosts take turns that change the same thing on one machine, as those with one delegate do.
// Without it, each would write back the file as it had read it, and so undo the others' edits.
type editLocks struct{ locks sync.Map }

type editLock struct {
	sync.Mutex
	// ended is where the clock stood when the last edit was over.
	ended int64
}

// edit is the locks that one plan holds.
type edit struct {
	locks []*editLock
	clock *host.Clock
}

// lockEdits waits until no other host is changing what a plan is about to: its files or, for a module that
// edits through commands, whatever that module does. A command of the user's own is never held back.
func (a *attempt) lockEdits(plan module.Plan) edit {
	e := a.job.executor
	var subjects []string
	for _, change := range plan.Files {
		subjects = append(subjects, change.Path)
	}
	if step := a.job.Step; plan.Act != nil && !plan.Unpredictable && step.Task != nil && step.Module.Probes != nil {
		subjects = append(subjects, "\x00"+step.Module.Name)
	}
	// One order for all rules out a deadlock.
	slices.Sort(subjects)
	held := edit{clock: &e.clock}
	for _, subject := range slices.Compact(subjects) {
		lock, _ := e.edits.locks.LoadOrStore([2]string{e.stateOf(a.delegate.Host).address, subject}, &editLock{})
		held.locks = append(held.locks, lock.(*editLock))
		lock.(*editLock).Lock()
	}
	return held
}

// madeSince reports whether an edit of the same things has ended after the clock stood at tick.
func (e edit) madeSince(tick int64) bool {
	return slices.ContainsFunc(e.locks, func(lock *editLock) bool { return lock.ended > tick })
}

func (e edit) unlock() {
	for _, lock := range e.locks {
		lock.ended = e.clock.Now()
		lock.Unlock()
	}
}
