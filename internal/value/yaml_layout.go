package value

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// YAMLStyle holds the options of Ansible's to_yaml. Print gives its very bytes, but that it writes a shared list or map out each time.
// No Go library can: they differ from libyaml in how they indent, quote and fold.
type YAMLStyle struct {
	// Indent is from 2 to 9. Width is where long lines are folded; below zero for never.
	Indent, Width int
	Flow          Flow
	// Quote is the style of every scalar: ', " or |. Without one, each gets the plainest that it can have.
	Quote byte
	// Start and End write --- and ... around the document.
	Start, End bool
}

// Flow says which lists and maps are written in brackets.
type Flow uint8

// The choices of Flow.
const (
	FlowInnermost Flow = iota
	FlowNever
	FlowAlways
)

// Print writes v with its maps in their own order.
func (s YAMLStyle) Print(v Value) (string, error) {
	if s.Indent < 2 || s.Indent > 9 {
		s.Indent = 2
	}
	if s.Width < 0 {
		s.Width = math.MaxInt
	} else if s.Width <= 2*s.Indent {
		s.Width = 80
	}
	p := &yamlPrinter{YAMLStyle: s, spaced: true, atMargin: true}
	if s.Start {
		p.sign("---")
	}
	p.node(v, yamlPlace{margin: -1})
	p.lineAt(0)
	if s.End || p.keptBreaks {
		p.write("...\n")
	}
	if len(p.out) > MaxSize {
		return "", ErrTooLarge
	}
	return string(p.out), p.err
}

type yamlPrinter struct {
	YAMLStyle
	out    []byte
	column int
	// spaced says that the next thing needs no space before it, and atMargin that the line has only indentation and dashes so far.
	spaced, atMargin bool
	// keptBreaks says that the last block kept the empty lines at its end, so the document needs an end mark.
	keptBreaks bool
	err        error
}

// yamlPlace is what surrounds a node.
type yamlPlace struct {
	// margin is the indentation of the enclosing list or map, or -1 at the top.
	margin                 int
	inFlow, inMap, isShort bool
}

func (p *yamlPrinter) write(text string) {
	p.out = append(p.out, text...)
	p.column += utf8.RuneCountInString(text)
	p.spaced, p.atMargin = false, false
}

// sign writes what must have a space before it.
func (p *yamlPrinter) sign(text string) {
	if !p.spaced {
		text = " " + text
	}
	p.write(text)
}

// bullet writes a -, ? or : after which a nested list or map may start on the same line.
func (p *yamlPrinter) bullet(margin int, text string) {
	p.lineAt(margin)
	p.write(text)
	p.atMargin = true
}

func (p *yamlPrinter) lineBreak(text string) {
	p.out = append(p.out, text...)
	p.column = 0
	p.atMargin = true
}

// lineAt moves to a margin, on a new line unless this one is still short of it.
func (p *yamlPrinter) lineAt(margin int) {
	if !p.atMargin || p.column > margin || p.column == margin && !p.spaced {
		p.lineBreak("\n")
	}
	if len(p.out) <= MaxSize {
		p.write(strings.Repeat(" ", margin-p.column))
	}
	p.spaced, p.atMargin = true, true
}

func (p *yamlPrinter) node(v Value, at yamlPlace) {
	deeper := max(at.margin, 0) + p.Indent
	if !v.IsList() && !v.IsMap() {
		p.scalar(v, at, deeper)
		return
	}
	switch {
	case at.inFlow || p.flows(v):
		p.flow(v, yamlPlace{margin: deeper, inFlow: true})
	case at.margin < 0:
		p.block(v, 0)
	case v.IsList() && at.inMap && !p.atMargin:
		p.block(v, at.margin)
	default:
		p.block(v, deeper)
	}
}

// flows reports whether a list or map is written in brackets.
func (p *yamlPrinter) flows(v Value) bool {
	if v.Len() == 0 || p.Flow == FlowAlways {
		return true
	}
	isNested := func(item Value) bool { return item.IsList() || item.IsMap() || p.Quote != 0 }
	return p.Flow == FlowInnermost &&
		!slices.ContainsFunc(v.Items(), isNested) && !slices.ContainsFunc(v.Keys(), isNested) && !slices.ContainsFunc(v.Values(), isNested)
}

func (p *yamlPrinter) block(v Value, margin int) {
	for _, item := range v.Items() {
		p.bullet(margin, "-")
		p.node(item, yamlPlace{margin: margin})
	}
	inside := yamlPlace{margin: margin, inMap: true}
	for key, item := range v.Entries() {
		if isShortKey(key) {
			p.lineAt(margin)
			p.shortKey(key, inside)
		} else {
			p.bullet(margin, "?")
			p.node(key, inside)
			p.bullet(margin, ":")
		}
		p.node(item, inside)
	}
}

func (p *yamlPrinter) shortKey(key Value, at yamlPlace) {
	at.isShort = true
	p.node(key, at)
	p.write(":")
}

func isShortKey(key Value) bool {
	return key.Len() == 0 && len(key.text) <= 128 && !strings.ContainsFunc(key.text, isYAMLBreak)
}

func (p *yamlPrinter) flow(v Value, inside yamlPlace) {
	brackets, items := "[]", v.Items()
	if v.IsMap() {
		brackets, items = "{}", v.Values()
	}
	fold := func() {
		if p.column > p.Width {
			p.lineAt(inside.margin)
		}
	}
	p.sign(brackets[:1])
	p.spaced = true
	for i, item := range items {
		if i > 0 {
			p.write(",")
		}
		fold()
		if v.IsMap() && isShortKey(v.Keys()[i]) {
			p.shortKey(v.Keys()[i], inside)
		} else if v.IsMap() {
			p.sign("?")
			p.node(v.Keys()[i], inside)
			fold()
			p.sign(":")
		}
		p.node(item, inside)
	}
	p.write(brackets[1:])
}
