// Package shards puts the JSON output of a playbook's shards together again, as the events of one run.
package shards

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Merger collects the output of shards. The zero value is ready.
type Merger struct {
	// Stray holds the lines that are not JSON. A pod's log has its standard error too.
	Stray []string

	count    int
	attempts []*attempt
}

// attempt is one run of a shard. One whose pod was evicted has several.
type attempt struct {
	index  int
	where  source.Position
	events []event.Event
	// recap is nil if the output breaks off. damage is the first line that cannot be read.
	recap  *line
	damage error
}

// line has the keys of all events.
type line struct {
	Event                             event.Kind
	Play, Role, Task, Host, Msg, Diff string
	Status                            event.Status
	Result                            json.RawMessage
	Rescued, Unpredictable            json.RawMessage // true or false for a task, and a count in the recap
	Check, Interrupted                bool
	Orphans                           int
	Start, Seconds                    float64
}

// Read takes the output of any number of shards, one after the other.
func (m *Merger) Read(name, text string) error {
	var current *attempt
	number := 0
	for raw := range strings.Lines(text) {
		number++
		where := source.Line(name, number)
		raw = strings.TrimSpace(raw)
		if raw == "" {
			continue
		}
		if !strings.HasPrefix(raw, "{") {
			m.Stray = append(m.Stray, raw)
			continue
		}
		var l line
		err := json.Unmarshal([]byte(raw), &l)
		switch {
		case err == nil && l.Event == event.ShardStarted:
			current, err = m.start(l.Msg, where)
			if err != nil {
				return err
			}
		case current == nil || current.recap != nil:
			return source.Errorf(where, "This is not the output of a shard", "Run each with --shard K/N and --output json.")
		case err != nil && current.damage == nil:
			current.damage = source.Errorf(where, "This line is damaged", "%v.", err)
		case err != nil:
		case l.Event == event.RunEnded:
			current.recap = &l
		default:
			current.events = append(current.events, l.event())
		}
	}
	return nil
}

func (m *Merger) start(share string, where source.Position) (*attempt, error) {
	a, count := &attempt{where: where}, 0
	if _, err := fmt.Sscanf(share, "%d/%d", &a.index, &count); err != nil || a.index < 0 || a.index >= count {
		return nil, source.Errorf(where, "This line is damaged", "%q is no shard.", share)
	}
	if m.count != 0 && m.count != count {
		return nil, source.Errorf(where, "The shards are of different runs", "This is one of %d, and that at %s is one of %d.",
			count, m.attempts[0].where, m.count)
	}
	m.count = count
	m.attempts = append(m.attempts, a)
	return a, nil
}

func (l line) event() event.Event {
	e := event.Event{
		Kind: l.Event, Play: l.Play, Role: l.Role, Task: l.Task, Host: l.Host, Status: l.Status, Msg: l.Msg, Diff: l.Diff,
		Rescued: bytes.Equal(l.Rescued, []byte("true")), Unpredictable: bytes.Equal(l.Unpredictable, []byte("true")),
		Start: time.Duration(l.Start * float64(time.Second)), Duration: l.duration(),
	}
	e.Result, _ = value.FromJSON(string(l.Result))
	e.Changed = e.Status == event.Changed || e.Result.Field("changed").IsTrue()
	streams := []string{e.Result.Field("stdout").AsString(), e.Result.Field("stderr").AsString()}
	e.Output = strings.Join(slices.DeleteFunc(streams, func(text string) bool { return text == "" }), "\n")
	return e
}

func (l line) duration() time.Duration { return time.Duration(l.Seconds * float64(time.Second)) }
