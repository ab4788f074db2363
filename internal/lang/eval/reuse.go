package eval

import (
	"slices"
	"sync"
	"time"

	"github.com/runner/runner/internal/value"
)

// Work that goes through all hosts costs their number squared when each host does it. Mostly it comes out the same for all,
// so one host's result serves every other that gets the same answers to the questions which the work has asked.

const (
	// minWeight is how many bytes of values some work must have had in hand to be worth keeping. A host counts as hostWeight.
	minWeight, hostWeight = 2048, 64
	// maxVariants is how many results are kept for one piece of work.
	maxVariants = 4
	// maxPatience bounds the wait for another host's result, as that host may in turn need something that this one holds.
	maxPatience = 3 * time.Second
)

// Stage holds the results that the hosts share while they take one step side by side. The zero value is empty.
type Stage struct {
	results sync.Map
	// first holds the recording of the first host that was seen to go through many others for some work.
	first sync.Map
}

type workKey struct {
	work    any
	offline bool
}

// recording is the questions that some work has put to its own host's scope, in order, and the answers.
type recording struct {
	key       workKey
	given     value.Value
	questions []question
	// spoilt says that the work has learnt something in a way that cannot be asked again.
	spoilt bool
	weight int
	result value.Value
	// done is made if other hosts may wait for the work, and closed at its end.
	done chan struct{}
}

// question is a variable or, with a definition, a local.
type question struct {
	name       string
	definition *value.Node
	answer     value.Value
	unset      bool
}

// Reuse returns what compute does, or what it did for another host. work is comparable and names what is computed, and
// given is all that this depends on beside the scope. compute says whether its result may serve others.
func (s *Scope) Reuse(work any, given value.Value, compute func() (result value.Value, keep bool)) value.Value {
	stage := s.source.Stage()
	// An item of a loop may see what the items before it have set.
	if stage == nil || len(s.bound) > 0 && slices.Contains(s.varying, "hostvars") {
		result, _ := compute()
		return result
	}
	key := workKey{work, s.source.IsOffline()}
	s.awaitFirst(stage, key)
	stored, _ := stage.results.Load(key)
	variants, _ := stored.([]*recording)
	for _, earlier := range variants {
		if value.Same(given, earlier.given) && !slices.ContainsFunc(earlier.questions, s.answersOtherwise) {
			s.trail.weight += earlier.weight
			return earlier.result
		}
	}
	return s.record(stage, &recording{key: key, given: given}, variants, compute)
}

// record does the work, and adds it to its variants if it is worth keeping.
func (s *Scope) record(stage *Stage, now *recording, variants []*recording, compute func() (value.Value, bool)) value.Value {
	outer, weight, volatiles := s.recording, s.trail.weight, s.trail.volatiles
	s.recording = now
	s.trail.underWay = append(s.trail.underWay, now)
	defer func() {
		s.recording = outer
		s.trail.underWay = s.trail.underWay[:len(s.trail.underWay)-1]
		if now.done != nil {
			close(now.done)
		}
	}()
	result, keep := compute()
	outer.include(now)
	now.result, now.weight = result, s.trail.weight-weight
	servesOthers := keep && !now.spoilt && s.trail.volatiles == volatiles && s.trail.ctx.Err() == nil
	if servesOthers && now.weight >= minWeight && len(variants) < maxVariants {
		stage.results.Store(now.key, append(slices.Clip(variants), now))
	}
	return result
}

// awaitFirst keeps all forks from starting on the same long work at once.
func (s *Scope) awaitFirst(stage *Stage, key workKey) {
	if first, ok := stage.first.Load(key); ok && !slices.Contains(s.trail.underWay, first.(*recording)) {
		select {
		case <-first.(*recording).done:
		case <-s.trail.ctx.Done():
		case <-time.After(maxPatience):
		}
	}
}

// noteOtherHost follows each look into hostvars.
func (s *Scope) noteOtherHost() {
	s.trail.weight += hostWeight
	if stage := s.source.Stage(); stage != nil && len(s.trail.others) >= minWeight/hostWeight {
		for _, r := range s.trail.underWay {
			if r.done == nil {
				r.done = make(chan struct{})
				stage.first.LoadOrStore(r.key, r)
			}
		}
	}
}

// reuseValue is Reuse for work that gives a value, and depends on nothing but the scope.
func (s *Scope) reuseValue(work any, compute func() (value.Value, error)) (v value.Value, err error) {
	v = s.Reuse(work, value.Null(), func() (value.Value, bool) {
		v, err = compute()
		return v, err == nil && v.IsData()
	})
	return v, err
}

// answersOtherwise asks another host's question here. The work may never ask it, so that must have no effect.
func (s *Scope) answersOtherwise(q question) bool {
	withholding, draws := s.trail.withholding, s.trail.draws
	s.trail.withholding = true
	v, err := s.answer(q)
	s.trail.withholding = withholding
	if s.trail.draws != draws {
		return true
	}
	if q.unset {
		return !value.IsUnset(err, q.name)
	}
	return err != nil || !value.Same(v, q.answer)
}

func (s *Scope) answer(q question) (value.Value, error) {
	if q.definition != nil {
		return s.Resolve(q.name, q.definition)
	}
	return s.withTuples(q.name)
}

// ask notes a question and its answer. What the answer itself is worked out from is no question of the work's.
func (s *Scope) ask(name string, definition *value.Node, answer func() (value.Value, error)) (value.Value, error) {
	r := s.recording
	if r == nil {
		return answer()
	}
	s.recording = nil
	v, err := answer()
	s.recording = r
	unset := value.IsUnset(err, name)
	switch {
	case err != nil && !unset:
		r.spoil()
	case name == "hostvars" && definition == nil && v.Kind() == value.LazyKind:
		// It is the same for all hosts.
	default:
		r.add(question{name, definition, v, unset})
		s.trail.weight += v.Size()
	}
	return v, err
}

func (r *recording) add(q question) {
	if !slices.ContainsFunc(r.questions, func(known question) bool { return known.name == q.name && known.definition == q.definition }) {
		r.questions = append(r.questions, q)
	}
}

func (r *recording) include(inner *recording) {
	if r != nil {
		r.spoilt = r.spoilt || inner.spoilt
		for _, q := range inner.questions {
			r.add(q)
		}
	}
}

func (r *recording) spoil() {
	if r != nil {
		r.spoilt = true
	}
}
