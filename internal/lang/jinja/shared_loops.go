package jinja

import (
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/value"
)

// sharedLoop runs a loop, or prints what it printed for another host. A template that lists all hosts mostly has a line
// of each host's own as well, so it is the loop that can be shared and not the whole.
func (r *run) sharedLoop(s *syntax.For, f *frame, out *output) (ended jump) {
	t := r.template
	changesValues := r.cells != nil || t.Mutates
	inherits := len(t.Blocks) > 0 || f.extended(out)
	if r.guessing || r.inLoop || changesValues || inherits || t.isSecret || f.isolated {
		return r.loop(s, r.eval(s.Items, f), 0, f, out)
	}
	printed := r.printed
	body := r.scope.Reuse(s, f.mayBeReadIn(t.Source[s.At:]), func() (value.Value, bool) {
		// The scope must hear of each variable that the loop reads.
		r.variables, r.inLoop = nil, true
		var body output
		ended = r.loop(s, r.eval(s.Items, f), 0, f, &body)
		r.inLoop = false
		return value.Wrap(&body), r.err == nil && r.cells == nil && ended == ranThrough && (body.pieces != 1 || body.first.IsPlain())
	})
	r.printed = printed
	r.splice(out, s.At, body.AsOpaque().(*output))
	return ended
}

// mayBeReadIn lists the names and values that the template has set, and that occur in some of its text.
func (f *frame) mayBeReadIn(text string) value.Value {
	var locals []value.Value
	for ; f != nil; f = f.parent {
		for i, name := range f.names {
			if strings.Contains(text, name) {
				locals = append(locals, value.String(name), f.values[i])
			}
		}
	}
	return value.List(locals...)
}

func (*output) TypeName() string { return "output" }

// splice prints again what was printed to body, and leaves that as it is.
func (r *run) splice(out *output, at syntax.At, body *output) {
	out.unknown = out.unknown || body.unknown
	if body.pieces == 0 {
		return
	}
	if body.pieces == 1 {
		r.print(out, body.firstAt, body.first)
		return
	}
	if out.pieces == 1 {
		r.write(out, out.firstAt, out.first)
	}
	out.pieces += body.pieces
	for _, piece := range body.secrets {
		out.secrets = append(out.secrets, secretPiece{piece.Value, len(out.text) + piece.start})
	}
	r.write(out, at, value.String(string(body.text)))
}
