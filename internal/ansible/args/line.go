package args

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/literal"
)

// Pair is one key=value, with its escapes decoded and the quotes around the value removed.
type Pair struct{ Key, Value string }

// cutPair splits a word at the first = that has something before it, and no backslash.
func cutPair(word string) (pair Pair, ok bool) {
	text := literal.Unescape(word)
	at := separator(text)
	if at < 0 || endsInsideJinja(text[:at]) {
		return Pair{}, false
	}
	return Pair{strings.TrimSpace(text[:at]), Unquote(strings.TrimSpace(text[at+1:]))}, true
}

func separator(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '=' && text[i-1] != '\\' {
			return i
		}
	}
	return -1
}

// endsInsideJinja keeps the = of {{ x | f(y=1) }} from making a pair.
func endsInsideJinja(key string) bool {
	return strings.Count(key, "{{")+strings.Count(key, "{%") > strings.Count(key, "}}")+strings.Count(key, "%}")
}

// plain is the text of a word that is no pair. Ansible decodes the escapes only of one that has an = in it.
func plain(word string) string {
	text := literal.Unescape(word)
	if strings.Contains(text, "=") && separator(text) < 0 {
		return strings.ReplaceAll(text, `\=`, "=")
	}
	return word
}

// Line is a line of arguments, read.
type Line struct {
	Pairs []Pair
	// Rest is the other words, with the white space between them. It is "" if there are none.
	Rest string
}

// Parse takes every key=value out of a line.
func Parse(text string) (Line, error) {
	return parse(text, func(string) bool { return true })
}

// ParseCommand takes only the options of command and shell out of a line, so that A=1 stays a part of the command.
func ParseCommand(text string) (Line, error) {
	options := []string{"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"}
	return parse(text, func(key string) bool { return slices.Contains(options, key) })
}

func parse(text string, isOption func(key string) bool) (line Line, err error) {
	words, err := Split(text)
	if err != nil {
		return Line{}, err
	}
	var rest strings.Builder
	for _, word := range words {
		if pair, ok := cutPair(word); ok && isOption(pair.Key) {
			line.Pairs = append(line.Pairs, pair)
			continue
		}
		if rest.Len() > 0 && !strings.HasSuffix(rest.String(), "\n") {
			rest.WriteByte(' ')
		}
		rest.WriteString(plain(word))
	}
	if strings.TrimSpace(rest.String()) != "" {
		line.Rest = rest.String()
	}
	return line, nil
}
