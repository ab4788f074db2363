package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"

	"github.com/runner/runner/internal/run/event"
)

// Safe makes text from a host harmless on a terminal, by spelling out control characters.
func Safe(text string) string {
	harmful := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || r == utf8.RuneError || unicode.Is(unicode.Bidi_Control, r)
	}
	if !strings.ContainsFunc(text, harmful) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if harmful(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func title(e event.Event) string {
	if e.Role != "" && e.Role != e.Task {
		return oneLine(e.Role + " : " + e.Task)
	}
	return oneLine(e.Task)
}

func oneLine(text string) string { return strings.ReplaceAll(Safe(text), "\n", `\n`) }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Wrap breaks text at spaces into indented lines that fit in width, as far as its words allow.
func Wrap(text, indent string, width int) string {
	wrapped := wordwrap.WrapString(strings.Join(strings.Fields(text), " "), uint(max(width-len(indent)-1, 1)))
	return indent + strings.ReplaceAll(wrapped, "\n", "\n"+indent)
}

// naturally puts node2 before node10.
func naturally(a, b string) int {
	stemA := strings.TrimRight(a, "0123456789")
	stemB := strings.TrimRight(b, "0123456789")
	return cmp.Or(strings.Compare(stemA, stemB), len(a)-len(b), strings.Compare(a, b))
}
