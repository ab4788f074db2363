package engine

import (
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/playbook"
)

type stepKey struct {
	step  *playbook.Step
	batch *batch
}

func (r *run) emit(e Event) {
	if r.walk != nil {
		return
	}
	e.Msg = r.env.Secrets.Hide(e.Msg)
	r.emitMu.Lock()
	defer r.emitMu.Unlock()
	switch e.Kind {
	case NoticeEvent:
		if r.noticed[e.Msg] {
			return
		}
		r.noticed[e.Msg] = true
	case TaskEvent:
		if r.recap.Hosts[e.Host] == nil {
			r.recap.Hosts[e.Host] = &Counts{}
		}
		changed := e.Result.GetAttr("changed").RawEquals(cty.True)
		r.recap.Hosts[e.Host].add(e, changed)
		r.recap.add(e, changed)
	}
	r.deliver(e)
}

// event starts an event about a step.
func (b *batch) event(kind EventKind, s *playbook.Step, hostName string) Event {
	b.emitMu.Lock()
	defer b.emitMu.Unlock()
	key := stepKey{s, b}
	if b.stepNumbers[key] == 0 {
		b.stepNumbers[key] = len(b.stepNumbers) + 1
	}
	return Event{
		Kind: kind, Play: s.Play.Name, Role: s.RoleName(), Task: s.Name, Host: hostName, Step: b.stepNumbers[key],
		Start: time.Since(b.started),
	}
}
