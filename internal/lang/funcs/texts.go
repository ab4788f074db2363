package funcs

import (
	"path"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func texts() map[string]value.Func {
	return map[string]value.Func{
		"startswith":  textTest(strings.HasPrefix),
		"endswith":    textTest(strings.HasSuffix),
		"strcontains": textTest(strings.Contains),
		"lower":       onText(func(text string) string { return mapRunes(text, unicode.ToLower) }),
		"upper":       onText(func(text string) string { return mapRunes(text, unicode.ToUpper) }),
		"trimspace":   onText(strings.TrimSpace),
		"tostring": Define("value", func(a Args) (value.Value, error) {
			if !a.Has("value") {
				return value.Null(), nil
			}
			return value.String(a.Text("value")), nil
		}),
		"basename":   onText(path.Base),
		"dirname":    onText(path.Dir),
		"pathexpand": onText(source.ExpandHome),
		"seconds": Define("duration", func(a Args) (value.Value, error) {
			d, err := a.Value("duration").ToDuration()
			return value.Number(d.Seconds()), err
		}),
		"bool": Define("value", func(a Args) (value.Value, error) { return value.Bool(a.Flag("value")), nil }),
		"replace": Define("text old new", func(a Args) (value.Value, error) {
			old := a.Text("old")
			if len(old) < 2 || old[0] != '/' || old[len(old)-1] != '/' {
				return value.String(strings.ReplaceAll(a.Text("text"), old, a.Text("new"))), nil
			}
			re, err := regexp.Compile(old[1 : len(old)-1])
			if err != nil {
				return value.Null(), err
			}
			return value.String(re.ReplaceAllString(a.Text("text"), a.Text("new"))), nil
		}),
	}
}

// mapRunes is strings.Map, but keeps the bytes that are not UTF-8.
func mapRunes(text string, change func(rune) rune) string {
	out := make([]byte, 0, len(text))
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], string(r)) {
			out = append(out, text[i])
		} else {
			out = utf8.AppendRune(out, change(r))
		}
	}
	return string(out)
}

func textTest(test func(text, part string) bool) value.Func {
	return Define("text part", func(a Args) (value.Value, error) { return value.Bool(test(a.Text("text"), a.Text("part"))), nil })
}
