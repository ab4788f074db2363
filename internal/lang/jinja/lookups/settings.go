package lookups

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/ansible/args"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// settings are a lookup's options for one term.
type settings map[string]value.Value

// named returns the options that were given as arguments. options lists the names, as in a signature.
func named(options string, a *python.Args) settings {
	s := settings{}
	for option := range strings.FieldsSeq(options) {
		name := strings.TrimSuffix(option, "=")
		s[name] = a.Value(name)
	}
	return s
}

// check does not repeat the name, which may be a part of a secret.
func (s settings) check(name string) error {
	if _, known := s[name]; !known {
		return fmt.Errorf("a term has an option other than %s", strings.Join(slices.Sorted(maps.Keys(s)), " "))
	}
	return nil
}

// inline takes the words such as length=8 out of a term, and returns the rest. They override the named arguments.
func inline(term, options string, a *python.Args) (rest string, s settings) {
	s = named(options, a)
	line := python.Must(args.Parse(term))
	for _, pair := range line.Pairs {
		python.Must(0, s.check(pair.Key))
		s[pair.Key] = value.String(pair.Value)
	}
	return strings.TrimSpace(line.Rest), s
}

// inlineAfterPath is inline for a term that starts with a path, whose first word may hold quotes and =.
func inlineAfterPath(term, options string, a *python.Args) (path string, s settings) {
	path, others, _ := strings.Cut(term, " ")
	rest, s := inline(others, options, a)
	if rest != "" {
		path += " " + rest
	}
	if !strings.HasPrefix(term, path) {
		python.Must(0, errors.New("a term has a word that is neither a part of its path nor an option"))
	}
	return path, s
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
