package event

import (
	"sync"
	"time"
)

// Log hands on the events of one run, one at a time, and keeps their sum. It is safe for concurrent use.
type Log struct {
	deliver func(Event)
	hide    func(string) string
	started time.Time

	mu    sync.Mutex
	recap *Recap
	said  map[string]bool
}

// NewLog starts the clock of a run. hide masks the secrets in a message.
func NewLog(deliver func(Event), hide func(string) string, check bool) *Log {
	return &Log{
		deliver: deliver, hide: hide, started: time.Now(), recap: &Recap{Hosts: map[string]*Counts{}, Check: check}, said: map[string]bool{},
	}
}

// Elapsed is the time since the run started.
func (l *Log) Elapsed() time.Duration { return time.Since(l.started) }

// Emit hands on an event. A notice or a warning is given only once, however many hosts have it.
func (l *Log) Emit(e Event) {
	e.Msg, e.Cause = l.hide(e.Msg), l.hide(e.Cause)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch e.Kind {
	case Notice, Warning:
		if l.said[e.Msg] {
			return
		}
		l.said[e.Msg] = true
	case TaskEnded:
		if l.recap.Hosts[e.Host] == nil {
			l.recap.Hosts[e.Host] = &Counts{}
		}
		l.recap.Hosts[e.Host].add(e)
		l.recap.add(e)
		l.recap.Orphans += e.Orphans
	}
	l.deliver(e)
}

// End emits the recap, and returns it.
func (l *Log) End(interrupted bool) *Recap {
	l.recap.Interrupted, l.recap.Duration = interrupted, l.Elapsed()
	l.Emit(Event{Kind: RunEnded, Recap: l.recap})
	return l.recap
}
