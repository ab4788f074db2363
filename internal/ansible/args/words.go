// Package args reads a line of arguments, such as `src=a dest="b c"`, as Ansible does in a task, in -e and in a lookup's term.
package args

import (
	"errors"
	"strings"
)

// ErrUnbalanced says that a line cannot be split into words.
var ErrUnbalanced = errors.New("failed at splitting arguments, either an unbalanced jinja2 block or quotes")

// nesting follows the quotes and Jinja tags that are open.
type nesting struct {
	quote byte
	// tags counts the open {{, {% and {#.
	tags [3]int
}

// pass takes note of a piece of text that has no space in it.
func (n *nesting) pass(piece string) {
	for i := range len(piece) {
		c := piece[i]
		isEscaped := i > 0 && piece[i-1] == '\\'
		switch {
		case isEscaped || !isQuote(c):
		case n.quote == 0:
			n.quote = c
		case n.quote == c:
			n.quote = 0
		}
	}
	for i, tag := range [...]struct{ start, end string }{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}} {
		n.tags[i] = max(0, n.tags[i]+strings.Count(piece, tag.start)-strings.Count(piece, tag.end))
	}
}

func (n *nesting) isOpen() bool { return *n != nesting{} }

func isQuote(c byte) bool { return c == '"' || c == '\'' }

// Split cuts a text at the spaces and line ends that are outside quotes and Jinja's tags.
// A word keeps the white space that follows it, but for the one space that parts it from the next.
func Split(text string) ([]string, error) {
	var s splitter
	for line := range strings.Lines(text) {
		s.readLine(line)
	}
	if s.open.isOpen() {
		return nil, ErrUnbalanced
	}
	words := make([]string, len(s.words))
	for i, word := range s.words {
		words[i] = string(word)
	}
	return words, nil
}

type splitter struct {
	words [][]byte
	open  nesting
}

func (s *splitter) readLine(line string) {
	line, hasEnd := strings.CutSuffix(line, "\n")
	for i, piece := range strings.Split(line, " ") {
		switch {
		case piece == `\` && s.open.quote == 0:
			// A backslash that stands alone joins its line to the next.
			hasEnd = false
		case piece != "" && !s.open.isOpen():
			s.words = append(s.words, []byte(piece))
		case i > 0:
			s.extend(" " + piece)
		case piece != "":
			s.extend(piece)
		}
		s.open.pass(piece)
	}
	if hasEnd {
		s.extend("\n")
	}
}

// extend adds to the last word.
func (s *splitter) extend(text string) {
	if len(s.words) == 0 {
		s.words = append(s.words, nil)
	}
	last := len(s.words) - 1
	s.words[last] = append(s.words[last], text...)
}

// Unquote removes the quotes around a whole text, and no others.
func Unquote(text string) string {
	last := len(text) - 1
	if last > 0 && isQuote(text[0]) && text[last] == text[0] && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}
