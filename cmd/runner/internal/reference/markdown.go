package reference

import (
	"cmp"
	"fmt"
	"strings"
)

const generated = "`make docs` writes this page from the code. "

// Markdown returns the pages of the reference, by file name.
func (l *Library) Markdown() map[string]string {
	entries := map[string][]Entry{}
	for heading, names := range map[string][]string{"Modules": l.Modules(), "Role variables": append([]string{common}, l.Roles()...)} {
		for _, name := range names {
			entry, _ := l.Entry(name)
			entries[heading] = append(entries[heading], entry)
		}
	}
	for _, t := range topics() {
		entries[t.page] = append(entries[t.page], t.entry())
	}
	pages := map[string]string{}
	for heading, onPage := range entries {
		var b strings.Builder
		fmt.Fprintf(&b, "# %s\n\n%s`runner doc NAME` shows the same.\n", heading, generated)
		for _, entry := range onPage {
			entry.markdown(&b)
		}
		pages[strings.ReplaceAll(strings.ToLower(heading), " ", "-")+".md"] = b.String()
	}
	return pages
}

func prose(text string) string {
	return strings.NewReplacer("|", `\|`, "\n", " ", "*", `\*`, "<", "&lt;").Replace(text)
}

func (e Entry) markdown(b *strings.Builder) {
	code := func(text string) string {
		if strings.Contains(text, "\n") {
			return "see `runner doc " + e.Name + "`"
		}
		if text == "" || text == "required" {
			return text
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	row := func(cells ...string) {
		if e.isList && e.column == "" {
			cells = []string{cells[0], cells[3]}
		} else if e.isList {
			cells = []string{cells[0], cells[1], cells[3]}
		}
		fmt.Fprintf(b, "| %s |\n", strings.Join(cells, " | "))
	}
	fmt.Fprintf(b, "\n## %s\n\n%s\n", e.Name, prose(e.Summary))
	if len(e.Items) > 0 {
		b.WriteString("\n")
		row("name", cmp.Or(e.column, "type"), "default", "meaning")
		row("---", "---", "---", "---")
	}
	for _, item := range e.Items {
		if e.column == "where" {
			row(code(item.Name), item.Type, "", prose(item.Doc))
		} else {
			row(code(item.Name), code(item.Type), code(item.Default), prose(item.Doc))
		}
	}
	if e.Footer != "" {
		fmt.Fprintf(b, "\n%s\n", strings.TrimSpace(e.Footer))
	}
}
