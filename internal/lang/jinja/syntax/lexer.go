package syntax

import (
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

const maxTokens = 200_000

type tokenKind uint8

const (
	endOfText tokenKind = iota
	textToken
	printStart
	printEnd
	tagStart
	tagEnd
	nameToken
	literalToken
	signToken
	// overLimit stands where the lexer gave up. The parser reports it, unless it finds a mistake before.
	overLimit
)

type token struct {
	kind    tokenKind
	at      At
	text    string
	literal value.Value
}

// lexer finds the tags in a text, and trims the white space around them. words.go reads what is inside one.
type lexer struct {
	Options
	text   string
	at     int
	tokens []token
	words  int
	// starts remembers where each kind of tag next starts, so that a text with none of one kind is searched once.
	starts [3]int
}

func (l *lexer) fail(at int, format string, args ...any) { failAt(l.text, At(at), format, args...) }

func (l *lexer) emit(kind tokenKind, at int, text string) {
	l.tokens = append(l.tokens, token{kind: kind, at: At(at), text: text})
}

func (l *lexer) skip(prefix string) bool {
	found := strings.HasPrefix(l.text[l.at:], prefix)
	if found {
		l.at += len(prefix)
	}
	return found
}

func (l *lexer) skipSpace() {
	l.at = len(l.text) - len(strings.TrimLeftFunc(l.text[l.at:], python.IsSpace))
}

func (l *lexer) scan() {
	l.starts = [3]int{-1, -1, -1}
	for {
		start, opener := l.nextTag()
		if opener == "" {
			l.emitText(l.at, l.text[l.at:])
			return
		}
		l.textBefore(start, opener)
		switch {
		case opener == l.CommentStart:
			l.comment(start)
		case opener == l.VariableStart:
			l.emit(printStart, start, opener)
			l.scanWords(start, printEnd)
		case l.rawTag("raw"):
			l.raw(start)
		default:
			l.emit(tagStart, start, opener)
			l.scanWords(start, tagEnd)
		}
	}
}

func (l *lexer) nextTag() (start int, opener string) {
	start = len(l.text)
	for i, candidate := range [3]string{l.VariableStart, l.BlockStart, l.CommentStart} {
		if l.starts[i] < l.at {
			l.starts[i] = len(l.text)
			if found := strings.Index(l.text[l.at:], candidate); found >= 0 {
				l.starts[i] = l.at + found
			}
		}
		if l.starts[i] < start || l.starts[i] == start && opener != "" && len(candidate) > len(opener) {
			start, opener = l.starts[i], candidate
		}
	}
	return start, opener
}

// textBefore emits the text up to a tag, and moves past the tag's opener and its - or +.
func (l *lexer) textBefore(start int, opener string) {
	from, text := l.at, l.text[l.at:start]
	l.at = start + len(opener)
	switch {
	case l.skip("-"):
		text = strings.TrimRightFunc(text, python.IsSpace)
	case l.skip("+"):
	case l.LstripBlocks && opener != l.VariableStart:
		line := strings.LastIndexByte(text, '\n') + 1
		if (line > 0 || from == 0 || l.text[from-1] == '\n') && strings.TrimLeftFunc(text[line:], python.IsSpace) == "" {
			text = text[:line]
		}
	}
	l.emitText(from, text)
}

func (l *lexer) emitText(at int, text string) {
	if text != "" {
		l.emit(textToken, at, strings.ReplaceAll(text, "\n", l.Newline))
	}
}

// closes moves past the end of a tag, if it is next, and past the white space that goes with it.
func (l *lexer) closes(closer string, isBlock bool) bool {
	rest := l.text[l.at:]
	switch {
	case rest == "":
		return false
	case rest[0] == '-' && strings.HasPrefix(rest[1:], closer):
		l.at += 1 + len(closer)
		l.skipSpace()
	case rest[0] == '+' && isBlock && strings.HasPrefix(rest[1:], closer):
		l.at += 1 + len(closer)
	case !l.skip(closer):
		return false
	case isBlock && l.TrimBlocks:
		l.skip("\n")
	}
	return true
}

func (l *lexer) comment(start int) {
	length := strings.Index(l.text[l.at:], l.CommentEnd)
	if length < 0 {
		l.fail(start, "this comment has no %s", l.CommentEnd)
	}
	l.at += max(length-1, 0)
	for !l.closes(l.CommentEnd, true) {
		l.at++
	}
}

// rawTag moves past the rest of {% raw %} or {% endraw %}, if that is what follows.
func (l *lexer) rawTag(word string) bool {
	from := l.at
	l.skipSpace()
	if l.skip(word) {
		l.skipSpace()
		if l.closes(l.BlockEnd, word == "endraw") {
			return true
		}
	}
	l.at = from
	return false
}

func (l *lexer) raw(start int) {
	from := l.at
	for {
		length := strings.Index(l.text[l.at:], l.BlockStart)
		if length < 0 {
			l.fail(start, "this raw block has no endraw")
		}
		tag := l.at + length
		l.at = tag + len(l.BlockStart)
		_ = l.skip("-") || l.skip("+")
		if l.rawTag("endraw") {
			end := l.at
			l.at = from
			l.textBefore(tag, l.BlockStart)
			l.at = end
			return
		}
		l.at = tag + 1
	}
}
