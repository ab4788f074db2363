// Package args reads a line of arguments, such as `src=a dest="b c"`, as Ansible does in a task, in -e and in a lookup's term.
package args

import (
	"bytes"
	"errors"
	"strings"
)

// ErrUnbalanced says that a line cannot be split into words.
var ErrUnbalanced = errors.New("failed at splitting arguments, either an unbalanced jinja2 block or quotes")

// Word is a part of a line as it was written, and the white space before it.
type Word struct{ Space, Text string }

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

// wordLength is the distance to the first space or line end outside quotes and Jinja's tags.
func wordLength(text string) (int, error) {
	var open nesting
	start := 0
	for {
		end := len(text)
		if at := strings.IndexAny(text[start:], " \n"); at >= 0 {
			end = start + at
		}
		open.pass(text[start:end])
		if !open.isOpen() {
			return end, nil
		}
		if end == len(text) {
			return 0, ErrUnbalanced
		}
		start = end + 1
	}
}

// Split cuts a line into words. A backslash that stands alone joins its line to the next. tail is the space after the last word.
func Split(text string) (words []Word, tail string, err error) {
	joinsLines := false
	var space []byte
	for at := 0; at < len(text); {
		length, err := wordLength(text[at:])
		if err != nil {
			return nil, "", err
		}
		switch word := text[at : at+length]; {
		case word == `\`:
			joinsLines = true
			space = bytes.TrimSuffix(space, []byte(" "))
		case word != "":
			words = append(words, Word{string(space), word})
			space = space[:0]
		case text[at] == '\n' && joinsLines:
			space = append(space, ' ')
			joinsLines = false
		default:
			space = append(space, text[at])
		}
		at += max(length, 1)
	}
	return words, string(space), nil
}

// Unquote removes the quotes around a whole text, and no others.
func Unquote(text string) string {
	last := len(text) - 1
	if last > 0 && isQuote(text[0]) && text[last] == text[0] && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}
