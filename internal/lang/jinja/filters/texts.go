package filters

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

func texts() python.Table {
	return python.Table{
		"string": onAny(func(text string) string { return text }),
		"upper":  onAny(python.Upper), "lower": onAny(python.Lower), "capitalize": onAny(python.Capitalize),
		"title": onAny(func(text string) string {
			inWord := func(r rune) bool { return !python.IsSpace(r) && !strings.ContainsRune("-({[<", r) }
			return python.MapWords(text, inWord, func(word string) string {
				_, size := utf8.DecodeRuneInString(word)
				return python.Upper(word[:size]) + python.Lower(word[size:])
			})
		}),
		"trim":   method("strip", "chars?", value.Null()),
		"center": method("center", "width?", value.Int(80)),
		"split":  python.TextMethods()["split"],
		"replace": python.Define("s old new count?", func(a *python.Args) (value.Value, error) {
			return python.Text(python.Replace(a.Str("s"), a.Str("old"), a.Str("new"), a.Int("count", -1)))
		}),
		"format": python.Define("value *args **kwargs", func(a *python.Args) (value.Value, error) {
			if a.Keywords.Len() == 0 {
				return python.Text(python.Percent(a.Str("value"), value.Tuple.Of(a.Rest...)))
			}
			if len(a.Rest) > 0 {
				return value.Null(), errors.New("the values must all have names, or none")
			}
			return python.Text(python.Percent(a.Str("value"), a.Keywords))
		}),
		"wordcount": python.Define("s", func(a *python.Args) (value.Value, error) {
			return value.Int(len(strings.FieldsFunc(a.Str("s"), func(r rune) bool { return !inWord(r) }))), nil
		}),
		"quote": python.Define("a", func(a *python.Args) (value.Value, error) {
			if !a.Has("a") {
				return value.String("''"), nil
			}
			return value.String(shlex.Quote(a.Str("a"))), nil
		}),
		"indent":   python.Define("s width? first? blank?", indent),
		"truncate": python.Define("s length? killwords? end? leeway?", truncate),
		"wordwrap": python.Define("s width? break_long_words? wrapstring? break_on_hyphens?", wordWrap),
		"comment": python.Define("text style? decoration= newline= beginning= end= prefix= prefix_count= postfix= postfix_count=",
			comment),
	}
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

func repeated(text string, count int) string {
	return python.Must(python.Operate("*", value.String(text), value.Int(count))).AsString()
}

func indent(a *python.Args) (value.Value, error) {
	margin := a.Value("width").AsString()
	if !a.Value("width").IsString() {
		margin = repeated(" ", a.Int("width", 4))
	}
	lines := python.SplitLines(a.Text("s")+"\n", false)
	if err := python.Fits(len(lines), len(margin)); err != nil {
		return value.Null(), err
	}
	for i, line := range lines {
		if i == 0 && a.Flag("first") || i > 0 && (line != "" || a.Flag("blank")) {
			lines[i] = margin + line
		}
	}
	return value.String(strings.Join(lines, "\n")), nil
}

func truncate(a *python.Args) (value.Value, error) {
	length, leeway, end := a.Int("length", 255), a.Int("leeway", 5), a.TextOr("end", "...")
	room := length - utf8.RuneCountInString(end)
	if room < 0 || leeway < 0 {
		return value.Null(), errors.New("length must have room for end, and leeway cannot be negative")
	}
	if python.Must(python.Len(a.Value("s")))-leeway <= length {
		return a.Value("s"), nil
	}
	text := strings.Join(python.Characters(a.Text("s"))[:room], "")
	if space := strings.LastIndexByte(text, ' '); space >= 0 && !a.Flag("killwords") {
		text = text[:space]
	}
	return value.String(text + end), nil
}

func comment(a *python.Args) (value.Value, error) {
	styles := []string{"plain", "erlang", "c", "cblock", "xml"}
	style := [...]struct{ beginning, decoration, end string }{
		{"", "# ", ""}, {"", "% ", ""}, {"", "// ", ""}, {"/*", " * ", " */"}, {"<!--", " - ", "-->"},
	}[slices.Index(styles, choice(a, "style", styles...))]
	decoration, newline := a.TextOr("decoration", style.decoration), a.TextOr("newline", "\n")
	bare, out := strings.TrimRightFunc(decoration, python.IsSpace), ""
	if beginning := a.TextOr("beginning", style.beginning); beginning != "" {
		out = beginning + newline
	}
	if prefix := a.TextOr("prefix", bare); prefix == newline {
		out += repeated(newline, a.Int("prefix_count", 1))
	} else if prefix != "" {
		out += repeated(prefix+newline, a.Int("prefix_count", 1))
	}
	body := decoration + python.Must(python.Replace(a.Text("text"), newline, newline+decoration, -1))
	out += strings.ReplaceAll(body, decoration+newline, bare+newline) +
		repeated(newline+a.TextOr("postfix", bare), a.Int("postfix_count", 1))
	if end := a.TextOr("end", style.end); end != "" {
		out += newline + end
	}
	return value.String(out), nil
}
