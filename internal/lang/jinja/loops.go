package jinja

import (
	"slices"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func (r *run) loop(s *syntax.For, over value.Value, depth int, f *frame, out *output) jump {
	items, err := python.Iterate(r.current(over))
	r.countItems(s.At, len(items))
	known := err == nil
	if !known {
		r.fail(s.Items.Offset(), err)
	} else if s.Test != nil {
		items, known = r.passing(s, items, f)
	}
	if !known {
		return r.guessLoop(s, f, out)
	}
	state := &loopState{run: r, statement: s, outer: f, items: items, depth: depth}
	for ; state.index < len(state.items) && r.err == nil && !r.stopped(s.At); state.index++ {
		turn := f.child()
		// There is room for loop and two names of the template's.
		turn.names, turn.values = make([]string, 0, 3), make([]value.Value, 0, 3)
		turn.set("loop", value.Wrap(state))
		r.assign(s.Target, state.items[state.index], turn)
		ended := r.execute(s.Body, turn, out)
		if ended == mayHaveLeft {
			return r.guessLoop(s, f, out)
		}
		if ended == broke {
			break
		}
		// As in Python, the loop goes on through what its body adds to the list.
		if s.Test == nil && over.IsList() && r.cellOf(over) != nil {
			state.items = r.cellOf(over).items
			r.countItems(s.At, 1)
		}
	}
	if len(items) == 0 {
		return r.execute(s.Else, f.child(), out)
	}
	return ranThrough
}

func (r *run) countItems(at syntax.At, count int) {
	r.loopItems += count
	if r.loopItems > maxLoopItems {
		r.exceed(at, "the template is over the limit of %d loop items", maxLoopItems)
	}
}

// passing returns the items that pass a loop's if.
func (r *run) passing(s *syntax.For, items []value.Value, f *frame) (passed []value.Value, known bool) {
	turn := f.child()
	for _, item := range items {
		r.assign(s.Target, item, turn)
		holds, known := r.truth(s.Test.Offset(), r.eval(s.Test, turn))
		if !known || r.err != nil {
			return nil, false
		}
		if holds {
			passed = append(passed, item)
		}
	}
	return passed, true
}

func (r *run) guessLoop(s *syntax.For, f *frame, out *output) jump {
	turn := f.child()
	turn.set("loop", value.Unknown())
	r.assign(s.Target, value.Unknown(), turn)
	r.guessBodies(turn, out, s.Body)
	return r.guessBodies(f.child(), out, s.Else)
}

// loopState is what a template calls loop.
type loopState struct {
	run          *run
	statement    *syntax.For
	outer        *frame
	items        []value.Value
	index, depth int
	// seen is the arguments of the last loop.changed.
	seen value.Value
}

func (*loopState) TypeName() string { return "a loop" }

func (l *loopState) Attribute(name string) (value.Value, bool) {
	left := len(l.items) - l.index
	if i := slices.Index([]string{"index", "index0", "revindex", "revindex0", "length", "depth", "depth0"}, name); i >= 0 {
		return value.Int([...]int{l.index + 1, l.index, left, left - 1, len(l.items), l.depth + 1, l.depth}[i]), true
	}
	switch {
	case name == "first":
		return value.Bool(l.index == 0), true
	case name == "last":
		return value.Bool(left == 1), true
	case name == "previtem" && l.index > 0:
		return l.items[l.index-1], true
	case name == "nextitem" && left > 1:
		return l.items[l.index+1], true
	case name == "cycle":
		return l.run.builtin(name, python.DefineLazy("first *more", func(a *python.Args) (value.Value, error) {
			return append([]value.Value{a.Value("first")}, a.Rest...)[l.index%(len(a.Rest)+1)], nil
		})), true
	case name == "changed":
		return l.run.builtin(name, python.DefineLazy("*values", func(a *python.Args) (value.Value, error) {
			same, err := python.Equal(l.seen, value.List(a.Rest...))
			l.seen = value.List(a.Rest...)
			return value.Bool(!same), err
		})), true
	}
	return value.Null(), false
}

func (l *loopState) call(at syntax.At, args []value.Value, _ value.Value) value.Value {
	r := l.run
	if !l.statement.Recursive || len(args) != 1 {
		return r.failf(at, "loop() takes one list, in a loop that is marked as recursive")
	}
	var out output
	r.nested(at, r.template, func() { r.loop(l.statement, args[0], l.depth+1, l.outer, &out) })
	return r.caught(r.result(&out))
}
