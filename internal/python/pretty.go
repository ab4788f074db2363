package python

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// SortKeys returns v with each map in the order of its keys, but for one whose keys cannot be compared.
func SortKeys(v value.Value) value.Value {
	if v = v.MapItems(func(_, item value.Value) value.Value { return SortKeys(item) }); !v.IsMap() {
		return v
	}
	pairs, err := Sorted(Pairs(v), v.Keys(), false)
	var entries value.MapBuilder
	if err != nil || Update(&entries, value.List(pairs...)) != nil {
		return v
	}
	return entries.Value()
}

const prettyWidth = 80

// Pretty is pprint.pformat: repr with sorted keys, broken into lines where it is too wide.
func Pretty(v value.Value) (string, error) {
	var p printer
	p.pretty(SortKeys(v), 0, 0)
	return string(p.out), p.err
}

// pretty prints v from a column on, leaving room on its last line for what closes the things around it.
func (p *printer) pretty(v value.Value, column, reserved int) {
	text, err := Repr(v)
	switch p.err = cmp.Or(p.err, err, Fits(1, len(p.out))); {
	case p.err != nil:
	case utf8.RuneCountInString(text) <= prettyWidth-column-reserved || v.Len() == 0 && (!IsText(v) || v.AsString() == ""):
		p.add(text)
	case v.IsString():
		p.prettyText(v.AsString(), column, reserved)
	default:
		closer := text[len(text)-1:]
		if IsTuple(v) && v.Len() == 1 {
			closer = ",)"
		}
		p.add(text[:1])
		for i, item := range slices.Concat(v.Items(), v.Values()) {
			if i > 0 {
				p.add(",\n" + strings.Repeat(" ", column+1))
			}
			key, after := "", 1
			if v.IsMap() {
				key, _ = Repr(v.Keys()[i])
				key += ": "
			}
			if p.add(key); i == v.Len()-1 {
				after = reserved + len(closer)
			}
			p.pretty(item, column+1+utf8.RuneCountInString(key), after)
		}
		p.add(closer)
	}
}

// prettyText breaks a string after its lines and words. One that stands alone gets brackets.
func (p *printer) prettyText(text string, column, reserved int) {
	alone := column == 0
	if alone {
		column, reserved = 1, reserved+1
	}
	var pieces []string
	fits := func(piece string, isLast bool) bool {
		width := utf8.RuneCountInString(Quote(piece, false))
		return width <= prettyWidth-column && (!isLast || width <= prettyWidth-column-reserved)
	}
	lines := SplitLines(text, true)
	for i, rest := range lines {
		piece := ""
		for rest != "" {
			after := strings.TrimLeftFunc(strings.TrimLeftFunc(rest, func(r rune) bool { return !IsSpace(r) }), IsSpace)
			word := rest[:len(rest)-len(after)]
			if piece != "" && !fits(piece+word, after == "" && i == len(lines)-1) {
				pieces, piece = append(pieces, Quote(piece, false)), ""
			}
			piece, rest = piece+word, after
		}
		pieces = append(pieces, Quote(piece, false))
	}
	joined := strings.Join(pieces, "\n"+strings.Repeat(" ", column))
	if alone && len(pieces) > 1 {
		joined = "(" + joined + ")"
	}
	p.add(joined)
}
