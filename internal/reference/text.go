package reference

import (
	"fmt"
	"strings"

	"github.com/runner/runner/internal/report"
)

// Index lists everything, each with its first sentence.
func (l *Library) Index() string {
	var b strings.Builder
	for _, part := range []struct {
		heading string
		names   []string
	}{{"Modules", l.Modules()}, {"Roles", append(l.Roles(), common)}} {
		fmt.Fprintf(&b, "%s:\n", part.heading)
		for _, name := range part.names {
			entry, _ := l.Entry(name)
			first, _, _ := strings.Cut(entry.Summary, ". ")
			summary := wrap(strings.TrimSuffix(first, "."), strings.Repeat(" ", 23))
			fmt.Fprintf(&b, "  %-20s %s\n", name, strings.TrimSpace(summary))
		}
		b.WriteString("\n")
	}
	return b.String() + "For one of them: runner doc NAME\n"
}

// Text is an entry for the terminal.
func (e Entry) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n", e.Name, wrap(e.Summary, "  "))
	for _, item := range e.Items {
		facts := item.Type
		if item.Default == "required" {
			facts += "; required"
		} else if item.Default != "" {
			facts += "; default " + item.Default
		}
		heading := fmt.Sprintf("%s (%s)", item.Name, facts)
		if !strings.Contains(heading, "\n") {
			heading = strings.TrimSpace(wrap(heading, "    "))
		}
		fmt.Fprintf(&b, "\n  %s\n%s\n", heading, wrap(item.Doc, "      "))
	}
	if e.Footer != "" {
		fmt.Fprintf(&b, "\n%s\n", wrap(e.Footer, "  "))
	}
	return b.String()
}

func wrap(text, indent string) string { return report.Wrap(text, indent, 80) }
