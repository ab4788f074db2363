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
	for _, line := range python.SplitLines(a.Text("s"), false) {
		filled := w.fill(w.chunks(paragraph(line)))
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
func (w wrapper) chunks(text paragraph) (chunks [][]rune) {
	dashEnd := -1
	for start, i := 0, 1; i <= len(text); i++ {
		cut := i == len(text) || text.blank(i) != text.blank(i-1) || i == dashEnd
		if w.breakHyphens {
			end, isDash := text.dashAt(i)
			if isDash {
				dashEnd = end
			}
			cut = cut || isDash || text.followsHyphen(i)
		}
		if cut {
			chunks = append(chunks, text[start:i])
			start = i
		}
	}
	return chunks
}

// paragraph is one line of the text before wrapping. Its tests are false outside it.
type paragraph []rune

func (p paragraph) is(i int, holds func(rune) bool) bool { return i >= 0 && i < len(p) && holds(p[i]) }

func (p paragraph) blank(i int) bool {
	return p.is(i, func(r rune) bool { return r == ' ' || r == '\t' })
}

func (p paragraph) hyphen(i int) bool { return p.is(i, func(r rune) bool { return r == '-' }) }

func (p paragraph) letter(i int) bool { return p.is(i, inWord) && !unicode.IsDigit(p[i]) }

// dashAt finds two or more hyphens between words.
func (p paragraph) dashAt(i int) (end int, ok bool) {
	endsWord := func(r rune) bool { return inWord(r) || strings.ContainsRune(`!"'&.,?`, r) }
	if !p.hyphen(i) || !p.hyphen(i+1) || !p.is(i-1, endsWord) {
		return 0, false
	}
	end = i
	for p.hyphen(end) {
		end++
	}
	return end, p.is(end, inWord)
}

// followsHyphen is true after a hyphen that has two letters on each side.
func (p paragraph) followsHyphen(i int) bool {
	before := p.letter(i-2) && (p.letter(i-3) || p.hyphen(i-3) && p.letter(i-4))
	after := p.letter(i) && (p.letter(i+1) || p.hyphen(i+1) && p.letter(i+2))
	return p.hyphen(i-1) && before && after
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
		line, chunks = w.takeLine(chunks)
		if len(line) > 0 && isBlank(line[len(line)-1]) {
			line = line[:len(line)-1]
		}
		if len(line) > 0 {
			lines = append(lines, string(slices.Concat(line...)))
		}
	}
	return lines
}

// takeLine takes the chunks that fit on a line, and what it may of one that fits on none.
func (w wrapper) takeLine(chunks [][]rune) (line, rest [][]rune) {
	room := w.width
	for ; len(chunks) > 0 && len(chunks[0]) <= room; chunks = chunks[1:] {
		line = append(line, chunks[0])
		room -= len(chunks[0])
	}
	switch {
	case len(chunks) == 0 || len(chunks[0]) <= w.width:
	case w.breakWords && room > 0:
		head := string(chunks[0][:room])
		if last := strings.LastIndexByte(head, '-'); w.breakHyphens && last > 0 && strings.Trim(head[:last], "-") != "" {
			room = utf8.RuneCountInString(head[:last+1])
		}
		line = append(line, chunks[0][:room])
		chunks[0] = chunks[0][room:]
	case line == nil:
		return [][]rune{chunks[0]}, chunks[1:]
	}
	return line, chunks
}
