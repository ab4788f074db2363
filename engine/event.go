package engine

import "github.com/runner/runner/internal/run/event"

type (
	// Event is something that happened in a run. Its secrets are already hidden. Its Result is a modules.Value.
	Event = event.Event
	// EventKind is the sort of an Event. More may be added.
	EventKind = event.Kind
	// Status is how a task ended on a host.
	Status = event.Status
	// Recap sums up a run.
	Recap = event.Recap
	// Counts is how many tasks ended in each way. As in Ansible, OK includes the changed and the ignored.
	Counts = event.Counts
)

// The kinds of Event.
const (
	PlayEvent     = event.PlayStarted // a play, or a batch of it, starts on Hosts hosts
	StartEvent    = event.TaskStarted // a task starts on Hosts hosts
	TaskEvent     = event.TaskEnded   // a task has ended on one host
	ProgressEvent = event.Progress    // Msg says what a task is waiting for
	NoticeEvent   = event.Notice      // Msg is worth knowing, such as which cluster is about to be touched
	WarningEvent  = event.Warning
	RecapEvent    = event.RunEnded
)

// The statuses.
const (
	OK          = event.OK
	Changed     = event.Changed
	Skipped     = event.Skipped
	Failed      = event.Failed
	Ignored     = event.Ignored
	Unreachable = event.Unreachable
)
