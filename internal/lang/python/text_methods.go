package python

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/runner/runner/internal/value"
)

// OnText defines a function that changes one string.
func OnText(change func(string) string) *Function {
	return Define("text", func(a *Args) (value.Value, error) { return value.String(change(a.Text("text"))), nil })
}

func ofText(holds func(string) bool) *Function {
	return Define("text", func(a *Args) (value.Value, error) { return value.Bool(holds(a.Text("text"))), nil })
}

func ofEachCharacter(holds func(rune) bool) *Function {
	return ofText(func(text string) bool { return text != "" && strings.TrimLeftFunc(text, holds) == "" })
}

// Text is the result of a function that makes a string.
func Text(text string, err error) (value.Value, error) { return value.String(text), err }

// TextMethods returns the methods of a string, which each take it as their first argument.
var TextMethods = sync.OnceValue(func() Table {
	return Table{
		"upper": OnText(Upper), "lower": OnText(Lower), "capitalize": OnText(Capitalize), "title": OnText(title),
		"swapcase": OnText(swapCase),
		"casefold": OnText(func(text string) string { return cases.Fold().String(text) }),
		"strip":    stripper(strings.TrimFunc), "lstrip": stripper(strings.TrimLeftFunc), "rstrip": stripper(strings.TrimRightFunc),
		"removeprefix": remover(strings.TrimPrefix), "removesuffix": remover(strings.TrimSuffix),
		"split": splitter(split), "rsplit": splitter(splitFromRight),
		"partition": partitioner(strings.Index, 0), "rpartition": partitioner(strings.LastIndex, 2),
		"startswith": affixTest(strings.HasPrefix), "endswith": affixTest(strings.HasSuffix),
		"find": finder(strings.Index, false), "rfind": finder(strings.LastIndex, false),
		"index": finder(strings.Index, true), "rindex": finder(strings.LastIndex, true),
		"ljust": justifier('<'), "rjust": justifier('>'), "center": justifier('^'),
		"isdigit":   ofEachCharacter(isDigit),
		"isdecimal": ofEachCharacter(unicode.IsDigit), "isnumeric": ofEachCharacter(unicode.IsNumber),
		"isalpha": ofEachCharacter(unicode.IsLetter), "isspace": ofEachCharacter(IsSpace),
		"isalnum": ofEachCharacter(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
		"islower": ofText(IsLower), "isupper": ofText(IsUpper), "isascii": ofText(isASCII), "isidentifier": ofText(isIdentifier),
		"istitle":     ofText(func(text string) bool { return strings.ContainsFunc(text, isCased) && title(text) == text }),
		"isprintable": ofText(func(text string) bool { return strings.TrimLeftFunc(text, unicode.IsPrint) == "" }),
		"splitlines": Define("text keepends?", func(a *Args) (value.Value, error) {
			return value.Strings(SplitLines(a.Text("text"), a.Flag("keepends"))), nil
		}),
		"replace": Define("text old new count?", func(a *Args) (value.Value, error) {
			return Text(Replace(a.Text("text"), a.Text("old"), a.Text("new"), a.Int("count", -1)))
		}),
		"count": Define("text sub start? end?", func(a *Args) (value.Value, error) {
			if part, _, ok := window(a); ok {
				return value.Int(strings.Count(part, a.Text("sub"))), nil
			}
			return value.Int(0), nil
		}),
		"zfill": Define("text width", func(a *Args) (value.Value, error) {
			s := scanner{a.Text("text")}
			sign := strings.Trim(string(s.take("+-")), "\x00")
			return Text(layout{fill: "0", width: a.Int("width", 0)}.pad(sign, s.rest, '='))
		}),
		"expandtabs": Define("text tabsize?", func(a *Args) (value.Value, error) {
			return Text(expandTabs(a.Text("text"), a.Int("tabsize", 8)))
		}),
		"join": Define("text items", joinMethod),
		"format": Define("self *args **kwargs", func(a *Args) (value.Value, error) {
			return Text((&formatter{args: a.Rest, named: a.Keywords}).format(a.Text("self"), 0))
		}),
		"format_map": Define("text mapping", func(a *Args) (value.Value, error) {
			return Text((&formatter{named: a.Map("mapping")}).format(a.Text("text"), 0))
		}),
	}
})

func isDigit(r rune) bool {
	return unicode.IsDigit(r) || strings.ContainsRune("¹²³⁰⁴⁵⁶⁷⁸⁹", r)
}

func isIdentifier(text string) bool {
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
	return text != "" && digitsAt(text) == 0 && strings.TrimLeftFunc(text, inName) == ""
}

func joinMethod(a *Args) (value.Value, error) {
	items := a.Items("items")
	if i := slices.IndexFunc(items, func(item value.Value) bool { return !IsText(item) }); i >= 0 {
		return value.Null(), fmt.Errorf("item %d must be a string, not %s", i, Describe(items[i]))
	}
	return Text(Join(value.List(items...).Texts(), a.Text("text")))
}

func stripper(trim func(string, func(rune) bool) string) *Function {
	return Define("text chars?", func(a *Args) (value.Value, error) {
		unwanted := IsSpace
		if chars := a.TextOr("chars", ""); a.Has("chars") {
			unwanted = func(r rune) bool { return strings.ContainsRune(chars, r) }
		}
		return value.String(trim(a.Text("text"), unwanted)), nil
	})
}

func remover(trim func(string, string) string) *Function {
	return Define("text affix", func(a *Args) (value.Value, error) { return value.String(trim(a.Text("text"), a.Text("affix"))), nil })
}

var errEmptySeparator = errors.New("the separator is empty")

func splitter(cut func(text, separator string, limit int) []string) *Function {
	return Define("text sep? maxsplit?", func(a *Args) (value.Value, error) {
		if a.TextOr("sep", " ") == "" {
			return value.Null(), errEmptySeparator
		}
		parts := cut(a.Text("text"), a.TextOr("sep", ""), a.Int("maxsplit", -1))
		if len(parts) > value.MaxValues {
			return value.Null(), ErrTooLarge
		}
		return value.Strings(parts), nil
	})
}

func partitioner(index func(string, string) int, placeIfAbsent int) *Function {
	return Define("text sep", func(a *Args) (value.Value, error) {
		text, separator := a.Text("text"), a.Text("sep")
		if separator == "" {
			return value.Null(), errEmptySeparator
		}
		parts := make([]string, 3)
		parts[placeIfAbsent] = text
		if at := index(text, separator); at >= 0 {
			parts = []string{text[:at], separator, text[at+len(separator):]}
		}
		return value.Tuple.Of(value.Strings(parts).Items()...), nil
	})
}

// window returns text[start:end], and where it starts. It is false if the bounds cross.
func window(a *Args) (part string, start int, ok bool) {
	if !a.Has("start") && !a.Has("end") {
		return a.Text("text"), 0, true
	}
	characters := Characters(a.Text("text"))
	bound := func(n int) int {
		if n < 0 {
			return max(n+len(characters), 0)
		}
		return n
	}
	start, end := bound(a.Int("start", 0)), min(bound(a.Int("end", len(characters))), len(characters))
	if start > end {
		return "", 0, false
	}
	return strings.Join(characters[start:end], ""), start, true
}

func affixTest(has func(string, string) bool) *Function {
	return Define("text affix start? end?", func(a *Args) (value.Value, error) {
		part, _, ok := window(a)
		if !IsTuple(a.Value("affix")) {
			return value.Bool(has(part, a.Text("affix")) && ok), nil
		}
		return value.Bool(ok && slices.ContainsFunc(a.Value("affix").Texts(), func(affix string) bool { return has(part, affix) })), nil
	})
}

func finder(index func(string, string) int, mustFind bool) *Function {
	return Define("text sub start? end?", func(a *Args) (value.Value, error) {
		part, start, ok := window(a)
		if at := index(part, a.Text("sub")); ok && at >= 0 {
			return value.Int(start + utf8.RuneCountInString(part[:at])), nil
		}
		if mustFind {
			return value.Null(), errors.New("the text does not have that part")
		}
		return value.Int(-1), nil
	})
}

func justifier(align byte) *Function {
	return Define("text width fillchar?", func(a *Args) (value.Value, error) {
		text, l := a.Text("text"), layout{fill: a.TextOr("fillchar", " "), width: a.Int("width", 0)}
		if utf8.RuneCountInString(l.fill) != 1 {
			return value.Null(), errors.New("fillchar must be one character")
		}
		// center puts the odd one out on the left when the width is odd.
		if missing := l.width - utf8.RuneCountInString(text); align == '^' && missing > 0 && missing&l.width&1 == 1 {
			text = l.fill + text
		}
		return Text(l.pad("", text, align))
	})
}
