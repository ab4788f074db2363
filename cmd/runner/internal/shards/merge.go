package shards

import (
	"errors"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/source"
)

// Emit hands on the events of all shards, task by task, and then their recap. A shard that is missing, or that did not
// come to its end, counts as a failure. Nothing is emitted if there is an error.
func (m *Merger) Emit(emit func(event.Event)) (*event.Recap, error) {
	if m.count == 0 {
		return nil, errors.New("there is no output of a shard here. Run each with --shard K/N and --output json")
	}
	byShard := map[int][]*attempt{}
	for _, a := range m.attempts {
		byShard[a.index] = append(byShard[a.index], a)
	}
	var run table
	var whole []*attempt
	for index := range m.count {
		last, err := lastOf(byShard[index])
		if err != nil {
			return nil, err
		}
		run.addAttempts(byShard[index], last)
		if last != nil && last.isWhole() {
			whole = append(whole, last)
		} else {
			run.addLoss(index, m.count, last != nil)
		}
	}
	sum, err := sumOf(whole)
	if err != nil {
		return nil, err
	}
	log := event.NewLog(func(e event.Event) {
		if e.Recap != nil {
			e.Recap.Orphans = sum.Orphans
			e.Recap.Duration = sum.Duration
		}
		emit(e)
	}, func(text string) string { return text }, sum.Check)
	run.emit(log)
	return log.End(false), nil
}

// sumOf gives the parts of a recap that no event tells.
func sumOf(whole []*attempt) (sum event.Recap, _ error) {
	for _, a := range whole {
		if a.recap.Check != whole[0].recap.Check {
			return sum, source.Errorf(a.where, "The shards are of different runs", "Only one of this and that at %s is a check.", whole[0].where)
		}
		sum.Check = a.recap.Check
		sum.Orphans += a.recap.Orphans
		sum.Duration = max(sum.Duration, a.recap.duration())
	}
	return sum, nil
}

func (a *attempt) isWhole() bool { return a.recap != nil && !a.recap.Interrupted }

// lastOf returns the attempt that came to its end or, if none did, that which got furthest. Logs come in any order.
func lastOf(attempts []*attempt) (last *attempt, err error) {
	for _, a := range attempts {
		switch {
		case a.isWhole() && a.damage != nil:
			return nil, a.damage
		case last != nil && last.isWhole() && a.isWhole():
			return nil, source.Errorf(a.where, fmt.Sprintf("Shard %d is there twice", a.index),
				"The other is at %s. Leave out the older.", last.where)
		case last == nil || a.isWhole() || !last.isWhole() && len(a.events) > len(last.events):
			last = a
		}
	}
	return last, nil
}

// table is the outcome of each task on each host.
type table struct {
	notes []event.Event
	rows  []*row
	byKey map[rowKey]*row
}

// rowKey counts the tasks of one name, since the output has no other way to tell them apart.
type rowKey struct {
	play, role, task string
	nth              int
}

type row struct {
	ended  []event.Event
	byHost map[string]int
}

// addAttempts takes the changes of a shard's earlier attempts, and then all of its last.
func (t *table) addAttempts(attempts []*attempt, last *attempt) {
	for _, a := range attempts {
		if a != last {
			t.add(a.events, true)
		}
	}
	if last != nil {
		t.add(last.events, false)
	}
}

// add lays the events of one attempt over those before it. What an earlier one has changed stays a change.
func (t *table) add(events []event.Event, onlyChanges bool) {
	type hostTask struct {
		host string
		key  rowKey
	}
	seen, previous := map[hostTask]int{}, map[string]*row{}
	for _, e := range events {
		if e.Kind == event.Notice || e.Kind == event.Warning {
			t.notes = append(t.notes, e)
		}
		if e.Kind != event.TaskEnded {
			continue
		}
		key := rowKey{play: e.Play, role: e.Role, task: e.Task}
		seen[hostTask{e.Host, key}]++
		key.nth = seen[hostTask{e.Host, key}]
		if onlyChanges && e.Status != event.Changed {
			continue
		}
		r := t.row(key, previous[e.Host])
		r.put(e)
		previous[e.Host] = r
	}
}

func (r *row) put(e event.Event) {
	at, again := r.byHost[e.Host]
	if !again {
		r.byHost[e.Host] = len(r.ended)
		r.ended = append(r.ended, e)
		return
	}
	didNothing := e.Status == event.OK || e.Status == event.Skipped
	if r.ended[at].Status != event.Changed || !didNothing {
		r.ended[at] = e
	}
}

// row puts a task that no shard has had yet after the one that its host did before it.
func (t *table) row(key rowKey, after *row) *row {
	if t.byKey == nil {
		t.byKey = map[rowKey]*row{}
	}
	if t.byKey[key] == nil {
		at := len(t.rows)
		if after != nil {
			at = slices.Index(t.rows, after) + 1
		}
		t.byKey[key] = &row{byHost: map[string]int{}}
		t.rows = slices.Insert(t.rows, at, t.byKey[key])
	}
	return t.byKey[key]
}

func (t *table) addLoss(index, count int, started bool) {
	lost := event.Event{
		Kind: event.TaskEnded, Play: "Shards", Task: "Come to an end", Host: fmt.Sprintf("shard %d/%d", index, count), Status: event.Failed,
		Msg: "there is no output of it",
	}
	if started {
		lost.Msg = "it was stopped before its end. Run it again"
	}
	t.add([]event.Event{lost}, false)
}

func (t *table) emit(log *event.Log) {
	for _, note := range t.notes {
		log.Emit(note)
	}
	for step, r := range t.rows {
		first := r.ended[0]
		if step == 0 || t.rows[step-1].ended[0].Play != first.Play {
			log.Emit(event.Event{Kind: event.PlayStarted, Play: first.Play, Hosts: len(r.ended)})
		}
		log.Emit(event.Event{Kind: event.TaskStarted, Play: first.Play, Role: first.Role, Task: first.Task, Step: step + 1, Hosts: len(r.ended)})
		for _, e := range r.ended {
			e.Step = step + 1
			log.Emit(e)
		}
	}
}
