package engine

import (
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// EventKind is the sort of an Event. More may be added.
type EventKind string

// The kinds of Event.
const (
	PlayEvent     EventKind = "play"       // a play, or a batch of it, starts on Hosts hosts
	StartEvent    EventKind = "task_start" // a task starts on Hosts hosts
	TaskEvent     EventKind = "task"       // a task has ended on one host
	ProgressEvent EventKind = "progress"   // Msg says what a task is waiting for
	NoticeEvent   EventKind = "notice"     // Msg is worth knowing, such as which cluster is about to be touched
	WarningEvent  EventKind = "warning"
	RecapEvent    EventKind = "recap"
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

// Event is something that happened in a run. Its secrets are already hidden.
type Event struct {
	Kind                   EventKind
	Play, Role, Task, Host string
	// Step is equal for the events of one task, on all hosts.
	Step   int
	Hosts  int
	Status Status
	Msg    string
	// Show says that Msg is meant to be seen even though nothing changed.
	Show bool
	// Rescued marks a failure that a rescue block takes on; Unpredictable, a skip because a check cannot tell.
	Rescued, Unpredictable bool
	Result                 cty.Value
	// Diff is in unified form.
	Diff string
	// Start is counted from the start of the run.
	Start, Duration time.Duration
	Recap           *Recap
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
	Check, Interrupted bool
	Duration           time.Duration
}

func publicEvent(e event.Event) Event {
	public := Event{
		Kind: EventKind(e.Kind), Play: e.Play, Role: e.Role, Task: e.Task, Host: e.Host, Step: e.Step, Hosts: e.Hosts,
		Status: Status(e.Status), Msg: e.Msg, Show: e.Show, Rescued: e.Rescued, Unpredictable: e.Unpredictable,
		Diff: e.Diff, Start: e.Start, Duration: e.Duration,
	}
	if e.Kind == event.TaskEnded {
		public.Result = ctyvalue.To(e.Result)
	}
	if r := e.Recap; r != nil {
		public.Recap = &Recap{Counts: Counts(r.Counts), Hosts: map[string]*Counts{}, Check: r.Check, Interrupted: r.Interrupted, Duration: r.Duration}
		for name, counts := range r.Hosts {
			public.Recap.Hosts[name] = new(Counts(*counts))
		}
	}
	return public
}
