package python

import (
	"strings"
	"unicode/utf8"

	"github.com/runner/runner/internal/value"
)

// SortKeys returns v with each map in the order of its keys, but for one whose keys cannot be compared.
func SortKeys(v value.Value) value.Value {
	v = v.MapItems(func(_, item value.Value) value.Value { return SortKeys(item) })
	if !v.IsMap() {
		return v
	}
	pairs, err := Sorted(Pairs(v), v.Keys(), false)
	var entries value.MapBuilder
	if err != nil || Update(&entries, value.List(pairs...)) != nil {
		return v
	}
	return entries.Value()
}

// Pretty is pprint.pformat, which breaks a long string after its lines and words. Under Ansible it leaves lists and maps on one line.
func Pretty(v value.Value) (string, error) {
	const width = 80
	whole, err := Repr(v)
	if err != nil || !IsText(v) || utf8.RuneCountInString(whole) <= width {
		return whole, err
	}
	var pieces []string
	lines := SplitLines(v.AsString(), true)
	for i, rest := range lines {
		piece := ""
		for rest != "" {
			after := strings.TrimLeftFunc(strings.TrimLeftFunc(rest, func(r rune) bool { return !IsSpace(r) }), IsSpace)
			word, room := rest[:len(rest)-len(after)], width-len("(")
			if after == "" && i == len(lines)-1 {
				room -= len(")")
			}
			if piece != "" && utf8.RuneCountInString(Quote(piece+word, false)) > room {
				pieces = append(pieces, Quote(piece, false))
				piece = ""
			}
			piece += word
			rest = after
		}
		pieces = append(pieces, Quote(piece, false))
	}
	if len(pieces) == 1 {
		return whole, nil
	}
	return "(" + strings.Join(pieces, "\n ") + ")", nil
}
