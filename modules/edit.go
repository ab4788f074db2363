package modules

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/funcs"
)

func editProbes(name string) []Probe { return []Probe{Stat(name), Read(name), Stat(parentOf(name))} }

// planEdit passes a file's text through edit. Without create, the file must exist.
func (c *Call) planEdit(ctx context.Context, plan *Plan, name string, create bool, how writing, edit func(string) string) error {
	at, err := c.locate(ctx, name, true)
	switch {
	case err != nil:
		return err
	case !at.Exists && !create:
		return missingf("%s does not exist", at.path)
	case at.Exists && !at.IsRegular():
		return fmt.Errorf("%s is not a regular file", at.path)
	}
	before, err := c.read(ctx, Read(at.path))
	if err != nil {
		return err
	}
	if after := edit(before); after != before {
		how.makeParents = true
		return c.planWrite(ctx, plan, at, contentOf([]byte(after)), how)
	} else if at.Exists {
		return c.planAttributes(ctx, plan, at, how.attributes)
	}
	return nil
}

// withLine adds a line at the end of text.
func withLine(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line + "\n"
}

// setEntry makes entry the one line for which is holds. An empty entry removes them all.
func setEntry(text, entry string, is func(line string) bool, same func(line string) bool) string {
	var out strings.Builder
	placed := entry == ""
	for current := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(current); {
		case trimmed == "" || trimmed[0] == '#' || !is(trimmed):
			out.WriteString(current)
		case placed:
		case same(trimmed):
			out.WriteString(current)
			placed = true
		default:
			out.WriteString(entry + "\n")
			placed = true
		}
	}
	if placed {
		return out.String()
	}
	return withLine(out.String(), entry)
}

func editArgs(own ...Arg) []Arg {
	return slices.Concat([]Arg{pathArg("path", "The file. A link is followed.").required().alias("dest", "name")},
		own, attributeArgs(), safetyArgs())
}

func insertionArgs() []Arg {
	return []Arg{
		choice("state", "Whether it should be there.", "present", "absent"),
		pattern("insertafter", "A new one goes after the last line that matches this; EOF is the default."),
		pattern("insertbefore", "A new one goes before the last line that matches this, or BOF."),
		flag("create", false, "Make the file, and its folder, if it is missing."),
	}
}

func pathEditProbes(c *Call) []Probe { return editProbes(c.Args.String("path")) }

// compiled returns nil for an absent argument. Arguments were checked, so it cannot fail.
func (a Args) compiled(name string) *regexp.Regexp {
	if !a.Has(name) {
		return nil
	}
	re, _ := funcs.Pattern(a.String(name))
	return re
}

func findLine(lines []string, first bool, matches func(string) bool) int {
	found := -1
	for i := 0; i < len(lines) && (found < 0 || !first); i++ {
		if matches(strings.TrimSuffix(lines[i], "\n")) {
			found = i
		}
	}
	return found
}

func insertionPoint(a Args, lines []string, first bool) int {
	switch {
	case a.String("insertbefore") == "BOF" || a.String("insertafter") == "BOF":
		return 0
	case a.Has("insertbefore"):
		if at := findLine(lines, first, a.compiled("insertbefore").MatchString); at >= 0 {
			return at
		}
	case a.Has("insertafter") && a.String("insertafter") != "EOF":
		if at := findLine(lines, first, a.compiled("insertafter").MatchString); at >= 0 {
			return at + 1
		}
	}
	return len(lines)
}

func insertLines(lines []string, at int, text string) []string {
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, text)
}
