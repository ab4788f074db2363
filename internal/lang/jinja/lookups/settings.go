package lookups

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// settings are a lookup's options for one term.
type settings map[string]value.Value

// inline takes the words such as length=8 out of a term, and returns the rest. They override the named arguments.
// options lists the names, as in a signature.
func inline(term, options string, a *python.Args) (rest string, s settings) {
	s = settings{}
	for option := range strings.FieldsSeq(options) {
		name := strings.TrimSuffix(option, "=")
		s[name] = a.Value(name)
	}
	var others []string
	for _, word := range words(term) {
		name, setting, isOption := strings.Cut(word, "=")
		if _, known := s[name]; known && isOption {
			s[name] = value.String(unquote(setting))
		} else if isOption && others != nil {
			python.Must(0, fmt.Errorf("a term has an option other than %s", strings.ReplaceAll(options, "=", "")))
		} else {
			others = append(others, word)
		}
	}
	return strings.Join(others, " "), s
}

// words splits at the spaces that are not inside quotes, and keeps the quotes.
func words(text string) []string {
	var quote rune
	return strings.FieldsFunc(text, func(r rune) bool {
		if quote == r {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return quote == 0 && (r == ' ' || r == '\n')
	})
}

func unquote(text string) string {
	if len(text) > 1 && (text[0] == '"' || text[0] == '\'') && text[len(text)-1] == text[0] {
		return text[1 : len(text)-1]
	}
	return strings.NewReplacer(`\t`, "\t", `\n`, "\n").Replace(text)
}

func (s settings) text(name, fallback string) string {
	if s[name].IsNull() {
		return fallback
	}
	return s[name].Text()
}

func (s settings) number(name string, fallback int) int {
	n, err := strconv.ParseInt(s.text(name, strconv.Itoa(fallback)), 10, 48)
	if err != nil {
		python.Must(0, fmt.Errorf("%s must be a whole number, not %s", name, s[name].Shown()))
	}
	return int(n)
}

func (s settings) flag(name string, fallback bool) bool {
	return python.Must(value.String(s.text(name, strconv.FormatBool(fallback))).ToBool())
}

// content reads the file that the setting file names.
func (s settings) content(c Controller, usual string) value.Value {
	content := python.Must(read(c, s.text("file", usual)))
	data := python.Must(python.Must(filters.Charset(s.text("encoding", "utf-8"))).NewDecoder().Bytes([]byte(content.AsString())))
	return content.Like(value.String(string(source.Normalize(data))))
}
