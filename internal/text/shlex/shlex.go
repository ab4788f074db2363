// Package shlex splits text into words as Python's shlex does, which is how Ansible reads commands and inventory lines.
// Unlike a shell, it keeps the backslash of "\$" inside double quotes. Unlike Python, it lets a backslash join two lines.
package shlex

import (
	"errors"
	"strings"
)

// Split returns the words of a command.
func Split(text string) ([]string, error) { return split(text, false) }

// SplitLine is Split for a line in which "#" starts a comment, even inside a word.
func SplitLine(text string) ([]string, error) { return split(text, true) }

func split(text string, comments bool) ([]string, error) {
	var s splitter
	for i := 0; i < len(text); i++ {
		c := text[i]
		if comments && c == '#' && s.quote == 0 {
			break
		}
		if c != '\\' || s.quote == '\'' {
			s.read(c)
			continue
		}
		i++
		if i == len(text) {
			return nil, errors.New("nothing follows the last backslash")
		}
		s.readEscaped(text[i])
	}
	if s.quote != 0 {
		return nil, errors.New("a quote is never closed")
	}
	s.endWord()
	return s.words, nil
}

type splitter struct {
	words []string
	word  []byte
	// inWord is set even for an empty word, as in "".
	inWord bool
	quote  byte
}

func (s *splitter) read(c byte) {
	switch {
	case s.quote != 0 && c == s.quote:
		s.quote = 0
	case s.quote != 0:
		s.add(c)
	case c == '"' || c == '\'':
		s.quote = c
		s.inWord = true
	case strings.IndexByte(" \t\r\n", c) >= 0:
		s.endWord()
	default:
		s.add(c)
	}
}

// readEscaped takes the character after a backslash.
func (s *splitter) readEscaped(c byte) {
	switch {
	case s.quote == 0 && c == '\n':
	case s.quote == 0 || c == '"' || c == '\\':
		s.add(c)
	default:
		s.add('\\')
		s.add(c)
	}
}

func (s *splitter) add(c byte) {
	s.word = append(s.word, c)
	s.inWord = true
}

func (s *splitter) endWord() {
	if s.inWord {
		s.words = append(s.words, string(s.word))
	}
	s.word = s.word[:0]
	s.inWord = false
}
