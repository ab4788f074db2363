package filters

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// wordWrap fills each line of a text to a width, as Python's textwrap does.
func wordWrap(a *python.Args) (value.Value, error) {
	w := wrapper{a.Int("width", 79), a.FlagOr("break_long_words", true), a.FlagOr("break_on_hyphens", true)}
	if w.width <= 0 && a.Text("s") != "" {
		return value.Null(), errors.New("width must be above 0")
	}
	var lines []string
	for _, paragraph := range python.SplitLines(a.Text("s"), false) {
		filled := w.fill(w.chunks([]rune(paragraph)))
		if filled == nil {
			filled = []string{""}
		}
		lines = append(lines, filled...)
	}
	return python.Text(python.Join(lines, a.TextOr("wrapstring", "\n")))
}

type wrapper struct {
	width                    int
	breakWords, breakHyphens bool
}

// chunks cuts a text at the places where a line may end: around white space, after a hyphen in a word, and around a dash of several.
func (w wrapper) chunks(text []rune) (chunks [][]rune) {
	is := func(i int, holds func(rune) bool) bool { return i >= 0 && i < len(text) && holds(text[i]) }
	blank := func(i int) bool { return is(i, func(r rune) bool { return r == ' ' || r == '\t' }) }
	hyphen := func(i int) bool { return is(i, func(r rune) bool { return r == '-' }) }
	letter := func(i int) bool { return is(i, inWord) && !unicode.IsDigit(text[i]) }
	dashEnd := -1
	for start, i := 0, 1; i <= len(text); i++ {
		cut := i == len(text) || blank(i) != blank(i-1) || i == dashEnd
		if w.breakHyphens && hyphen(i) && hyphen(i+1) &&
			is(i-1, func(r rune) bool { return inWord(r) || strings.ContainsRune(`!"'&.,?`, r) }) {
			end := i
			for hyphen(end) {
				end++
			}
			if is(end, inWord) {
				cut, dashEnd = true, end
			}
		}
		if cut || w.breakHyphens && hyphen(i-1) && letter(i-2) && (letter(i-3) || hyphen(i-3) && letter(i-4)) &&
			letter(i) && (letter(i+1) || hyphen(i+1) && letter(i+2)) {
			chunks, start = append(chunks, text[start:i]), i
		}
	}
	return chunks
}

func (w wrapper) fill(chunks [][]rune) (lines []string) {
	isBlank := func(chunk []rune) bool {
		return !slices.ContainsFunc(chunk, func(r rune) bool { return !python.IsSpace(r) })
	}
	for len(chunks) > 0 {
		if lines != nil && isBlank(chunks[0]) {
			chunks = chunks[1:]
		}
		var line [][]rune
		room := w.width
		for ; len(chunks) > 0 && len(chunks[0]) <= room; chunks = chunks[1:] {
			line, room = append(line, chunks[0]), room-len(chunks[0])
		}
		if tooLong := len(chunks) > 0 && len(chunks[0]) > w.width; tooLong && w.breakWords && room > 0 {
			head := string(chunks[0][:room])
			if last := strings.LastIndexByte(head, '-'); w.breakHyphens && last > 0 && strings.Trim(head[:last], "-") != "" {
				room = utf8.RuneCountInString(head[:last+1])
			}
			line, chunks[0] = append(line, chunks[0][:room]), chunks[0][room:]
		} else if tooLong && line == nil {
			line, chunks = append(line, chunks[0]), chunks[1:]
		}
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}
