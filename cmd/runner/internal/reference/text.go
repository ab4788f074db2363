package reference

import (
	"fmt"
	"strings"

	"github.com/runner/runner/cmd/runner/internal/report"
)

// Index lists everything, each with its first sentence.
func (l *Library) Index() string {
	var b strings.Builder
	for _, part := range []struct {
		heading string
		names   []string
	}{{"Modules", l.Modules()}, {"Roles", append(l.Roles(), common)}, {"The languages", topicNames()}} {
		fmt.Fprintf(&b, "%s:\n", part.heading)
		for _, name := range part.names {
			entry, _ := l.Entry(name)
			first, _, _ := strings.Cut(entry.Summary, ". ")
			const column = 18
			summary := wrap(strings.TrimSuffix(first, "."), strings.Repeat(" ", column))
			if label := "  " + name + " "; len(label) > column {
				fmt.Fprintf(&b, "  %s\n%s\n", name, summary)
			} else {
				fmt.Fprintf(&b, "%s%s\n", label, summary[min(len(label), len(summary)):])
			}
		}
		b.WriteString("\n")
	}
	return b.String() + "For one of them, or for one variable, function, fact or keyword: runner doc NAME\n"
}

// Text is an entry for the terminal.
func (e Entry) Text() string {
	var b strings.Builder
	b.WriteString(e.Name + "\n")
	if e.Summary != "" {
		b.WriteString(wrap(e.Summary, "  ") + "\n")
	}
	for _, item := range e.Items {
		heading := item.Heading()
		if !strings.Contains(heading, "\n") {
			heading = strings.TrimSpace(wrap(heading, "    "))
		}
		fmt.Fprintf(&b, "\n  %s\n", heading)
		if item.Doc != "" {
			b.WriteString(wrap(item.Doc, "      ") + "\n")
		}
	}
	if e.Footer != "" {
		fmt.Fprintf(&b, "\n%s\n", wrap(e.Footer, "  "))
	}
	return b.String()
}

// Heading is the item's name with its arguments, or with its type and default.
func (item Item) Heading() string {
	switch {
	case item.Type == "" && item.Default == "" || strings.HasPrefix(item.Type, "("):
		return item.Name + item.Type
	case item.Default == "":
		return fmt.Sprintf("%s (%s)", item.Name, item.Type)
	case item.Default == "required":
		return fmt.Sprintf("%s (%s; required)", item.Name, item.Type)
	}
	return fmt.Sprintf("%s (%s; default %s)", item.Name, item.Type, item.Default)
}

func wrap(text, indent string) string { return report.Wrap(text, indent, 80) }
