package funcs

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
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
		"basename":     onText(path.Base),
		"dirname":      onText(path.Dir),
		"pathexpand":   onText(source.ExpandHome),
		"expanduser":   onText(source.ExpandHome),
		"regex_escape": onText(regexp.QuoteMeta),
		"quote":        onText(ShellQuote),
		"splitext": Define("path", func(a Args) (value.Value, error) {
			ext := path.Ext(a.Text("path"))
			return value.Strings([]string{strings.TrimSuffix(a.Text("path"), ext), ext}), nil
		}),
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
		"regex_replace": withPattern("replacement? ignorecase? multiline?", func(a Args, re *regexp.Regexp) value.Value {
			return value.String(re.ReplaceAllString(a.Text("text"), Replacement(a.TextOr("replacement", ""))))
		}),
		"regex_search":  withPattern("groups... ignorecase= multiline=", regexSearch),
		"regex_findall": withPattern("multiline? ignorecase?", regexFindAll),
		"search": withPattern("ignorecase? multiline?", func(a Args, re *regexp.Regexp) value.Value {
			return value.Bool(re.MatchString(a.Text("text")))
		}),
		"match": withPattern("ignorecase? multiline?", func(a Args, re *regexp.Regexp) value.Value {
			at := re.FindStringIndex(a.Text("text"))
			return value.Bool(at != nil && at[0] == 0)
		}),
		"version": Define("text version operator? strict? version_type?", compareVersions),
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

// ShellQuote makes text one word for a POSIX shell. All quoting in the program goes through it.
func ShellQuote(text string) string {
	special := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_@%+=:,./-", r)
	}
	if text != "" && !strings.ContainsFunc(text, special) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

// Pattern compiles a regular expression, taking Python's \Z too.
func Pattern(text string) (*regexp.Regexp, error) {
	re, err := regexp.Compile(strings.NewReplacer(`\\`, `\\`, `\Z`, `\z`).Replace(text))
	if err != nil {
		return nil, fmt.Errorf("%w. Patterns are RE2, which has no look-around and no back-references", err)
	}
	return re, nil
}

var pythonEscape = regexp.MustCompile(`\$|\\(g<\w+>|\d\d?|[nrt\\])`)

// Replacement turns Python's \1 and \g<name> into Go's spelling, and keeps a $ as text.
func Replacement(text string) string {
	return pythonEscape.ReplaceAllStringFunc(text, func(escape string) string {
		if plain, ok := map[string]string{"$": "$$", `\n`: "\n", `\r`: "\r", `\t`: "\t", `\\`: `\`}[escape]; ok {
			return plain
		}
		return "${" + strings.TrimSuffix(strings.TrimPrefix(escape[1:], "g<"), ">") + "}"
	})
}

func withPattern(more string, body func(Args, *regexp.Regexp) value.Value) value.Func {
	return Define("text pattern "+more, func(a Args) (value.Value, error) {
		text := a.Text("pattern")
		if a.Flag("ignorecase") {
			text = "(?i)" + text
		}
		if a.Flag("multiline") {
			text = "(?m)" + text
		}
		re, err := Pattern(text)
		if err != nil {
			return value.Null(), err
		}
		return body(a, re), nil
	})
}

func regexSearch(a Args, re *regexp.Regexp) value.Value {
	text := a.Text("text")
	at := re.FindStringSubmatchIndex(text)
	if at == nil {
		return value.Null()
	}
	if len(a.rest) == 0 {
		return value.String(text[at[0]:at[1]])
	}
	var groups []string
	for _, group := range a.rest {
		groups = append(groups, string(re.ExpandString(nil, Replacement(group.Text()), text, at)))
	}
	return value.Strings(groups)
}

func regexFindAll(a Args, re *regexp.Regexp) value.Value {
	var found []value.Value
	for _, match := range re.FindAllStringSubmatch(a.Text("text"), -1) {
		if len(match) <= 2 {
			found = append(found, value.String(match[len(match)-1]))
		} else {
			found = append(found, value.Strings(match[1:]))
		}
	}
	return value.List(found...)
}

var versionPart = regexp.MustCompile(`\d+|[a-zA-Z]+`)

func compareVersions(a Args) (value.Value, error) {
	left := versionPart.FindAllString(strings.TrimPrefix(a.Text("text"), "v"), -1)
	right := versionPart.FindAllString(strings.TrimPrefix(a.Text("version"), "v"), -1)
	order := 0
	for i := 0; order == 0 && i < min(len(left), len(right)); i++ {
		x, errX := strconv.Atoi(left[i])
		y, errY := strconv.Atoi(right[i])
		order = cmp.Compare(x, y)
		if errX != nil || errY != nil {
			order = cmp.Compare(left[i], right[i])
		}
	}
	order = cmp.Or(order, cmp.Compare(len(left), len(right)))
	operator := a.TextOr("operator", "==")
	result, ok := map[string]bool{
		"<": order < 0, "lt": order < 0, "<=": order <= 0, "le": order <= 0, ">": order > 0, "gt": order > 0,
		">=": order >= 0, "ge": order >= 0, "==": order == 0, "=": order == 0, "eq": order == 0,
		"!=": order != 0, "<>": order != 0, "ne": order != 0,
	}[operator]
	if !ok {
		return value.Null(), fmt.Errorf("unknown operator %q", operator)
	}
	return value.Bool(result), nil
}
