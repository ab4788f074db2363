package yamlplaybook

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/value"
)

// word is a part of a line of arguments, and the white space before it.
type word struct{ space, text string }

// splitWords cuts a text at the spaces and line ends that are outside quotes and Jinja's tags.
// A backslash that stands alone joins its line to the next.
func splitWords(text string) (words []word, tail string, err error) {
	var quote byte
	space, start, depth, joining := "", 0, 0, false
	for i := 0; i <= len(text); i++ {
		c := byte(' ')
		if i < len(text) {
			c = text[i]
		}
		switch pair := text[i:min(i+2, len(text))]; {
		case (c == '"' || c == '\'') && (i == 0 || text[i-1] != '\\') && (quote == 0 || quote == c):
			quote ^= c
		case pair == "{{" || pair == "{%" || pair == "{#":
			depth, i = depth+1, i+1
		case depth > 0 && (pair == "}}" || pair == "%}" || pair == "#}"):
			depth, i = depth-1, i+1
		case (c == ' ' || c == '\n') && quote == 0 && depth == 0:
			if found := text[start:i]; found == `\` {
				space, joining = strings.TrimSuffix(space, " "), true
			} else if found != "" {
				words, space = append(words, word{space, found}), ""
			}
			if start = i + 1; c == '\n' && joining {
				space, joining = space+" ", false
			} else if i < len(text) {
				space += string(c)
			}
		}
	}
	if quote != 0 || depth > 0 {
		return nil, "", errors.New("failed at splitting arguments, either an unbalanced jinja2 block or quotes. Write the arguments as a map")
	}
	return words, space, nil
}

var escape = regexp.MustCompile(`\\(U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\'"abfnrtv])`)

func unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		if r, _, _, err := strconv.UnquoteChar(sequence, sequence[1]); err == nil {
			return string(r)
		}
		return sequence
	})
}

func unquote(text string) string {
	if last := len(text) - 1; last > 0 && (text[0] == '"' || text[0] == '\'') && text[last] == text[0] && text[last-1] != '\\' {
		return text[1:last]
	}
	return text
}

// cutPair splits at the first = that has something before it, and no backslash.
func cutPair(text string) (key, item string, ok bool) {
	for i := 1; i < len(text); i++ {
		if text[i] == '=' && text[i-1] != '\\' {
			return text[:i], text[i+1:], true
		}
	}
	return "", "", false
}

// line is a line of arguments, read: its key=value pairs as a map, and the rest, which is nil if there is none.
type line struct{ pairs, rest *value.Node }

// parseLine reads key=value pairs. In a command, only the options of the module are pairs, and all else stays as it is.
func parseLine(node *value.Node, isCommand bool) (parsed line, err error) {
	parsed.pairs = &value.Node{Form: value.MapForm, Where: node.Where}
	words, tail, err := splitWords(node.Value.AsString())
	var rest strings.Builder
	for _, w := range words {
		key, item, isPair := cutPair(unescape(w.text))
		// An = inside Jinja, as in {{ x | f(y=1) }}, makes no pair, unless the key is a whole {{ }}.
		isPair = isPair && strings.Count(key, "{{")+strings.Count(key, "{%") <= strings.Count(key, "}}")+strings.Count(key, "%}")
		switch {
		case isPair && (!isCommand || slices.Contains(commandOptions(), key)):
			parsed.pairs.Keys = append(parsed.pairs.Keys, value.String(strings.TrimSpace(key)))
			parsed.pairs.Items = append(parsed.pairs.Items, partOf(node, unquote(strings.TrimSpace(item))))
			continue
		case rest.Len() > 0 || strings.Contains(w.space, "\n"):
			rest.WriteString(w.space)
		}
		if !isPair && strings.Contains(w.text, `\=`) {
			w.text = strings.ReplaceAll(w.text, `\=`, "=")
		}
		rest.WriteString(w.text)
	}
	if rest.Len() > 0 {
		parsed.rest = partOf(node, rest.String()+tail)
	}
	return parsed, err
}

func commandOptions() []string {
	return []string{"creates", "removes", "chdir", "executable", "warn", "stdin", "stdin_add_newline", "strip_empty_ends"}
}

// partOf is a piece of a text, which is Jinja only if the whole may be.
func partOf(whole *value.Node, text string) *value.Node {
	part := value.TextNode(text, whole.Where)
	if whole.Form == value.LiteralForm {
		part.Form = value.LiteralForm
	}
	return part
}
