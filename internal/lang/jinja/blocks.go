package jinja

import (
	"path"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/value"
)

// page is a template together with those that it extends.
type page struct {
	top *frame
	// blocks has each block's definitions, from the child's to the furthest parent's.
	blocks map[string][]blockDefinition
	// parent is set from {% extends %} on. The rest of the child then prints nothing to out.
	parent *template
	out    *output
}

type blockDefinition struct {
	*syntax.Block
	template *template
}

func (f *frame) top() *frame {
	for f.page == nil {
		f = f.parent
	}
	return f
}

func (f *frame) extended(out *output) bool {
	p := f.top().page
	return p.parent != nil && p.out == out
}

// page runs a template, and then each parent.
func (r *run) page(t *template, top *frame, out *output) {
	top.page = &page{top: top, out: out}
	r.layer(t, top.page)
}

func (r *run) layer(t *template, p *page) {
	if p.blocks == nil && t.Blocks != nil {
		p.blocks = map[string][]blockDefinition{}
	}
	for name, block := range t.Blocks {
		p.blocks[name] = append(p.blocks[name], blockDefinition{block, t})
	}
	r.execute(t.Body, p.top, p.out)
	if parent := p.parent; parent != nil && r.err == nil {
		p.parent = nil
		r.chain = append(r.chain, path.Base(parent.where.File))
		r.nested(0, parent, func() { r.layer(parent, p) })
		r.chain = r.chain[:len(r.chain)-1]
	}
}

func (r *run) extend(s *syntax.Extends, f *frame, out *output) {
	if f.page == nil || f.page.parent != nil {
		r.failf(s.At, "a template can extend one other, and not from inside a loop, macro or block")
		return
	}
	parent, known := r.find(s.Template, f, false)
	f.page.parent = parent
	if !known {
		out.unknown = true
	}
}

func (r *run) blockInPlace(s *syntax.Block, f *frame, out *output) {
	p := f.top().page
	if f.extended(out) {
		return
	}
	if s.Required && len(p.blocks[s.Name]) < 2 {
		r.failf(s.At, "the block %s is required, and no template gives it", s.Name)
		return
	}
	if !s.Scoped {
		f = p.top
	}
	r.block(s.At, p.blocks[s.Name], f, out)
}

// block runs the first of a block's definitions, in which super() is the next.
func (r *run) block(at syntax.At, definitions []blockDefinition, f *frame, out *output) {
	inner := f.child()
	inner.set("super", r.blockFunction(definitions[1:], f))
	r.nested(at, definitions[0].template, func() { r.execute(definitions[0].Body, inner, out) })
}

func (r *run) blockFunction(definitions []blockDefinition, f *frame) value.Value {
	if len(definitions) == 0 {
		return undefined("there is no such block in this template or a parent")
	}
	return function(definitions[0].Name, func(at syntax.At, _ []value.Value, _ value.Value) value.Value {
		var out output
		r.block(at, definitions, f, &out)
		return r.caught(r.result(&out))
	})
}

// blocks is what a template calls self.
type blocks struct {
	run  *run
	page *page
}

func (*blocks) TypeName() string { return "the template" }

func (b *blocks) Attribute(name string) (value.Value, bool) {
	return b.run.blockFunction(b.page.blocks[name], b.page.top), true
}
