package reference

import (
	"fmt"
	"strings"
)

// Markdown returns the pages of the reference, by file name.
func (l *Library) Markdown() map[string]string {
	pages := map[string]string{}
	for heading, names := range map[string][]string{"Modules": l.Modules(), "Role variables": append([]string{common}, l.Roles()...)} {
		var b strings.Builder
		fmt.Fprintf(&b, "# %s\n\nGenerated from the declarations by `make docs`; `runner doc NAME` shows the same.\n", heading)
		for _, name := range names {
			entry, _ := l.Entry(name)
			entry.markdown(&b)
		}
		pages[strings.ReplaceAll(strings.ToLower(heading), " ", "-")+".md"] = b.String()
	}
	return pages
}

func (e Entry) markdown(b *strings.Builder) {
	prose := strings.NewReplacer("|", `\|`, "\n", " ", "*", `\*`, "<", "&lt;").Replace
	code := func(text string) string {
		if strings.Contains(text, "\n") {
			return "see `runner doc " + e.Name + "`"
		} else if text == "" || text == "required" {
			return text
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	fmt.Fprintf(b, "\n## %s\n\n%s\n", e.Name, prose(e.Summary))
	if len(e.Items) > 0 {
		b.WriteString("\n| name | type | default | meaning |\n| --- | --- | --- | --- |\n")
	}
	for _, item := range e.Items {
		fmt.Fprintf(b, "| `%s` | %s | %s | %s |\n", item.Name, code(item.Type), code(item.Default), prose(item.Doc))
	}
	if e.Footer != "" {
		fmt.Fprintf(b, "\n%s\n", strings.TrimSpace(e.Footer))
	}
}
