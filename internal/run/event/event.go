// Package event is what a run tells of itself, and its sum. The engine emits events, and report prints them.
package event

import (
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
	"github.com/runner/runner/internal/value"
)

// Kind is the sort of an Event. More may be added.
type Kind string

// The kinds of Event.
const (
	PlayStarted  Kind = "play"       // a play, or a batch of it, starts on Hosts hosts
	TaskStarted  Kind = "task_start" // a task starts on Hosts hosts
	TaskEnded    Kind = "task"       // a task has ended on one host
	Progress     Kind = "progress"   // Msg says what a task is waiting for
	Output       Kind = "output"     // Msg is lines that a command has printed to Stream, while it runs
	Notice       Kind = "notice"     // Msg is worth knowing, such as which cluster is about to be touched
	Warning      Kind = "warning"
	ShardStarted Kind = "shard" // the first event under --shard; Msg is K/N, with K from 0
	Timed        Kind = "timed" // only with Shares: work that is no task has ended, such as the wait at the end of a role
	RunEnded     Kind = "recap"
)

// Status is how a task ended on a host.
type Status string

// The statuses.
const (
	OK          Status = "ok"
	Changed     Status = "changed"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Ignored     Status = "ignored"
	Unreachable Status = "unreachable"
)

// IsFailure is also true for a failure that was ignored.
func (s Status) IsFailure() bool { return s == Failed || s == Ignored || s == Unreachable }

// Event is something that happened in a run. Its secrets are already hidden.
type Event struct {
	Kind                   Kind
	Play, Role, Task, Host string
	// Step is equal for the events of one task, on all hosts.
	Step   int
	Hosts  int
	Status Status
	Msg    string
	// Stream is "stdout" or "stderr", for Output.
	Stream string
	// Show says that Msg is meant to be seen even though nothing changed.
	Show bool
	// Rescued marks a failure that a rescue block takes on; Unpredictable, a skip because a check cannot tell.
	Rescued, Unpredictable bool
	// CheckMode says that the task has only looked, in a check or under check_mode.
	CheckMode bool
	// SwitchedOff marks the skip of a whole role that a play calls.
	SwitchedOff bool
	// Cause is the lines of Msg that say why the task failed, without those that tell what it did before.
	Cause string
	// Changed is also set for a failure that was ignored.
	Changed bool
	Result  value.Value
	// Orphans counts the objects that a role no longer applies, and that were not pruned.
	Orphans int
	// Output is what a command printed or, for a loop, what the items that failed did.
	Output string
	// Diff is in unified form.
	Diff string
	// Start is counted from the start of the run.
	Start, Duration time.Duration
	// Shares divides the time of a task that has ended. It is nil unless the run keeps account of its waits.
	Shares *waits.Shares
	Recap  *Recap
}

// Counts is how many tasks ended in each way. As in Ansible, OK includes the changed and the ignored.
type Counts struct {
	OK            int `json:"ok"`
	Changed       int `json:"changed"`
	Skipped       int `json:"skipped"`
	Failed        int `json:"failed"`
	Unreachable   int `json:"unreachable"`
	Ignored       int `json:"ignored"`
	Rescued       int `json:"rescued"`
	Unpredictable int `json:"unpredictable"`
}

// Recap sums up a run.
type Recap struct {
	Counts
	Hosts              map[string]*Counts
	Orphans            int
	Check, Interrupted bool
	Duration           time.Duration
}

func (c *Counts) add(e Event) {
	switch {
	case e.Status == Failed && e.Rescued:
		c.Rescued++
	case e.Status == Failed:
		c.Failed++
	case e.Status == Unreachable:
		c.Unreachable++
	case e.Status == Skipped:
		c.Skipped++
		if e.Unpredictable {
			c.Unpredictable++
		}
	default:
		c.OK++
		if e.Status == Ignored {
			c.Ignored++
		}
		if e.Changed {
			c.Changed++
		}
	}
}
