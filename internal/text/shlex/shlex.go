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

func split(text string, comments bool) (words []string, err error) {
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text) && (!comments || quote != 0 || text[i] != '#'); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 == len(text):
			return nil, errors.New("nothing follows the last backslash")
		case c == '\\' && quote == 0 && text[i+1] == '\n':
			i++
			continue
		case c == '\\' && (quote == 0 || quote == '"' && (text[i+1] == '"' || text[i+1] == '\\')):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if quote != 0 {
		return nil, errors.New("a quote is never closed")
	} else if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
