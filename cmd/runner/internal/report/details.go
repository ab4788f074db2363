package report

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

// tail keeps the end of a long output, where the cause of a failure usually is.
func tail(text string) string {
	const most = 32 << 10
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("(%d bytes are left out; -v shows them)\n%s", len(text)-most, strings.ToValidUTF8(text[len(text)-most:], ""))
}

func (t *Text) details(e event.Event) string {
	var b strings.Builder
	add := func(text string, color func(line string) string) {
		for line := range strings.Lines(Safe(strings.TrimRight(text, "\n"))) {
			b.WriteString(indent + t.paint(color(line), strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	plain := func(string) string { return "" }
	if e.Show || e.Status != event.OK || t.Verbose {
		add(e.Told(), plain)
	}
	if t.Verbose && e.Status != event.Skipped {
		add(string(value.JSONStyle{Indent: 2}.Append(nil, e.Result, 0)), func(string) string { return faint })
	} else if t.OutputOnly {
		add(e.Output, plain)
	} else if e.Status.IsFailure() {
		add(tail(e.Output), plain)
	}
	if e.Rescued {
		add("rescued", plain)
	}
	add(e.Diff, func(line string) string { return map[byte]string{'+': green, '-': red, '@': cyan}[line[0]] })
	return b.String()
}
