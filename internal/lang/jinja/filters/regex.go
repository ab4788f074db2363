package filters

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/value"
)

type patterns struct {
	pyre.Cache
	flags pyre.Flags
}

func compile(patterns *patterns, a *python.Args, name string, flags pyre.Flags) *pyre.Pattern {
	if a.Flag("ignorecase") {
		flags |= pyre.IgnoreCase
	}
	if a.Flag("multiline") {
		flags |= pyre.Multiline
	}
	pattern, err := patterns.Compile(a.Text(name), flags|patterns.flags)
	if err != nil && a.Value(name).HasSecret() {
		err = errors.New("invalid regular expression")
	}
	return python.Must(pattern, err)
}

func regexFilters(patterns *patterns) python.Table {
	return python.Table{
		"regex_replace": python.Define("value pattern replacement? ignorecase? multiline? count? mandatory_count?",
			func(a *python.Args) (value.Value, error) {
				text, count, err := compile(patterns, a, "pattern", 0).Replace(a.Str("value"), a.TextOr("replacement", ""),
					a.Int("count", 0))
				if err != nil && a.Value("replacement").HasSecret() {
					err = errors.New("the replacement has a bad escape or group")
				} else if wanted := a.Int("mandatory_count", 0); err == nil && wanted != 0 && wanted != count {
					err = fmt.Errorf("the pattern should match %d times, but matches %d times", wanted, count)
				}
				return value.String(text), err
			}),
		"regex_findall": python.Define("value regex multiline? ignorecase?", func(a *python.Args) (value.Value, error) {
			return findAll(compile(patterns, a, "regex", 0), a.Str("value"))
		}),
		"regex_search": python.Define("value regex *groups multiline= ignorecase=", func(a *python.Args) (value.Value, error) {
			return search(compile(patterns, a, "regex", 0), a.Str("value"), a.Rest)
		}),
		"regex_escape": python.Define("string re_type?", func(a *python.Args) (value.Value, error) {
			if choice(a, "re_type", "python", "posix_basic") == "python" {
				return value.String(pyre.Escape(a.Str("string"))), nil
			}
			escaper := strings.NewReplacer(`]`, `\]`, `.`, `\.`, `[`, `\[`, `^`, `\^`, `$`, `\$`, `*`, `\*`, `\`, `\\`)
			return value.String(escaper.Replace(a.Str("string"))), nil
		}),
	}
}

func findAll(pattern *pyre.Pattern, text string) (value.Value, error) {
	var found collector
	for _, match := range python.Must(pattern.FindAll(text, value.MaxValues+1)) {
		var groups []value.Value
		for n := min(pattern.Groups(), 1); n <= pattern.Groups(); n++ {
			group, _ := match.Group(n)
			groups = append(groups, value.String(group))
		}
		if len(groups) == 1 {
			found.add(groups[0])
		} else {
			found.add(value.Tuple.Of(groups...))
		}
	}
	return found.list()
}

func search(pattern *pyre.Pattern, text string, references []value.Value) (value.Value, error) {
	match, err := pattern.Search(text)
	if match == nil {
		return value.Null(), err
	}
	if len(references) == 0 {
		whole, _ := match.Group(0)
		return value.String(whole), nil
	}
	groups := make([]value.Value, len(references))
	for i, reference := range references {
		name, ok := strings.CutPrefix(reference.AsString(), `\`)
		n, err := pattern.Group(strings.TrimSuffix(strings.TrimPrefix(name, "g<"), ">"))
		if !ok || err != nil {
			return value.Null(), fmt.Errorf(`%s is no group of the pattern. Write one as \1 or \g<name>`, reference.Shown())
		}
		if group, ok := match.Group(n); ok {
			groups[i] = value.String(group)
		}
	}
	return value.List(groups...), nil
}

func regexTests(patterns *patterns) python.Table {
	test := func(more string, kind func(*python.Args) string) *python.Function {
		return python.Define("value pattern ignorecase? multiline?"+more, func(a *python.Args) (value.Value, error) {
			var anchors pyre.Flags
			if kind(a) == "match" {
				anchors = pyre.AtStart
			} else if kind(a) == "fullmatch" {
				anchors = pyre.Whole
			}
			match, err := compile(patterns, a, "pattern", anchors).Search(a.Str("value"))
			return value.Bool(match != nil), err
		})
	}
	return python.Table{
		"match":  test("", func(*python.Args) string { return "match" }),
		"search": test("", func(*python.Args) string { return "search" }),
		"regex":  test(" match_type?", func(a *python.Args) string { return choice(a, "match_type", "search", "match", "fullmatch") }),
	}
}
