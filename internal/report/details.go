package report

import (
	"fmt"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/internal/value"
)

func field(result cty.Value, key string) string {
	if v, err := value.Step(result, cty.StringVal(key), ""); err == nil && !v.IsNull() {
		return value.Text(v)
	}
	return ""
}

// output is what a command printed, or what the items of a loop that failed did.
func output(result cty.Value) string {
	text := strings.TrimSpace(field(result, "stdout") + "\n" + field(result, "stderr"))
	if items, err := value.Step(result, cty.StringVal("results"), ""); err == nil && value.IsList(items) {
		for _, item := range items.Elements() {
			if field(item, "failed") == "true" {
				text = strings.TrimSpace(text + "\n" + output(item))
			}
		}
	}
	return text
}

// tail keeps the end of a long output, where the cause of a failure usually is.
func tail(text string) string {
	const most = 32 << 10
	if len(text) <= most {
		return text
	}
	return fmt.Sprintf("(%d bytes are left out; -v shows them)\n%s", len(text)-most, strings.ToValidUTF8(text[len(text)-most:], ""))
}

func (t *Text) details(e engine.Event) string {
	var b strings.Builder
	add := func(text string, color func(line string) string) {
		for line := range strings.Lines(Safe(strings.TrimRight(text, "\n"))) {
			b.WriteString(indent + t.paint(color(line), strings.TrimSuffix(line, "\n")) + "\n")
		}
	}
	plain := func(string) string { return "" }
	bad := e.Status == engine.Failed || e.Status == engine.Unreachable || e.Status == engine.Ignored
	if e.Show || e.Status != engine.OK || t.Verbose {
		add(e.Msg, plain)
	}
	if t.Verbose && e.Status != engine.Skipped {
		add(string(value.JSONStyle{Indent: 2}.Append(nil, e.Result, 0)), func(string) string { return faint })
	} else if t.OutputOnly {
		add(output(e.Result), plain)
	} else if bad {
		add(tail(output(e.Result)), plain)
	}
	if e.Rescued {
		add("rescued", plain)
	}
	add(e.Diff, func(line string) string { return map[byte]string{'+': green, '-': red, '@': cyan}[line[0]] })
	return b.String()
}
