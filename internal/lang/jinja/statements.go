package jinja

import (
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/value"
)

// jump is how a body ended.
type jump uint8

const (
	ranThrough jump = iota
	continued
	broke
	// mayHaveLeft is a break or continue in a branch that was guessed.
	mayHaveLeft
)

func (r *run) execute(body []syntax.Statement, f *frame, out *output) jump {
	for i, statement := range body {
		if r.err != nil {
			break
		}
		switch ended := r.statement(statement, f, out); ended {
		case ranThrough:
		case mayHaveLeft:
			r.guessBodies(f, out, body[i+1:])
			return ended
		default:
			return ended
		}
	}
	return ranThrough
}

func (r *run) statement(statement syntax.Statement, f *frame, out *output) jump {
	switch s := statement.(type) {
	case *syntax.Text:
		if !f.extended(out) {
			r.print(out, s.At, value.String(s.Text))
		}
	case *syntax.Print:
		if !f.extended(out) {
			r.print(out, s.At, r.settled(r.eval(s.Value, f)))
		}
	case *syntax.If:
		return r.ifStatement(s, f, out)
	case *syntax.For:
		return r.sharedLoop(s, f, out)
	case *syntax.Jump:
		if s.Break {
			return broke
		}
		return continued
	case *syntax.Set:
		r.set(s, f)
	case *syntax.With:
		return r.with(s, f, out)
	default:
		r.reuseStatement(statement, f, out)
	}
	return ranThrough
}

// reuseStatement runs a statement that defines or uses a macro, a block or another template.
func (r *run) reuseStatement(statement syntax.Statement, f *frame, out *output) {
	switch s := statement.(type) {
	case *syntax.Macro:
		f.set(s.Name, r.macro(s, f))
	case *syntax.CallBlock:
		r.print(out, s.At, r.call(s.Call, f, r.macro(s.Caller, f)))
	case *syntax.Include:
		r.include(s, f, out)
	case *syntax.Import:
		r.importNames(s, f)
	case *syntax.Extends:
		r.extend(s, f, out)
	case *syntax.Block:
		r.blockInPlace(s, f, out)
	}
}

func (r *run) ifStatement(s *syntax.If, f *frame, out *output) jump {
	holds, known := r.truth(s.Test.Offset(), r.eval(s.Test, f))
	switch {
	case !known:
		return r.guessBodies(f, out, s.Then, s.Else)
	case holds:
		return r.execute(s.Then, f, out)
	}
	return r.execute(s.Else, f, out)
}

func (r *run) with(s *syntax.With, f *frame, out *output) jump {
	inner := f.child()
	for i, target := range s.Targets {
		r.assign(target, r.eval(s.Values[i], f), inner)
	}
	return r.execute(s.Body, inner, out)
}

func (r *run) set(s *syntax.Set, f *frame) {
	v := r.eval(s.Value, f)
	if r.guessing {
		v = value.Unknown()
	}
	r.assign(s.Target, v, f)
}

// guessBodies goes through the bodies that an unknown value chooses between. What they set is unknown, and so is the
// output if they print anything.
func (r *run) guessBodies(f *frame, out *output, bodies ...[]syntax.Statement) (ended jump) {
	for _, body := range bodies {
		r.guess(func() {
			var printed output
			if r.execute(body, f, &printed) != ranThrough {
				ended = mayHaveLeft
			}
			out.unknown = out.unknown || printed.unknown || printed.pieces > 0 || r.err != nil
		})
	}
	return ended
}
