package fileplan

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
)

func EditProbes(name string) []module.Probe {
	return []module.Probe{module.Stat(name), module.Read(name), module.Stat(ParentOf(name))}
}

// PlanEdit passes a file's text through edit. Without create, the file must exist.
func PlanEdit(ctx context.Context, c *module.Call, plan *module.Plan, name string, create bool, how Writing, edit func(string) string) error {
	at, err := Locate(ctx, c, name, true)
	switch {
	case err != nil:
		return err
	case !at.Exists && !create:
		return module.Missingf("%s does not exist", at.Path)
	case at.Exists && !at.IsRegular():
		return fmt.Errorf("%s is not a regular file", at.Path)
	}
	before, err := c.ReadText(ctx, module.Read(at.Path))
	if err != nil {
		return err
	}
	if after := edit(before); after != before {
		how.makeParents = true
		return planWrite(ctx, c, plan, at, ContentOf([]byte(after)), how)
	} else if at.Exists {
		return PlanAttributes(ctx, c, plan, at, how.Attributes)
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

// SetEntry makes entry the one line for which is holds. An empty entry removes them all.
func SetEntry(text, entry string, is func(line string) bool, same func(line string) bool) string {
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

func EditArgs(own ...module.Arg) []module.Arg {
	return slices.Concat([]module.Arg{module.Path("path", "The file. A link is followed.").AsRequired().WithAlias("dest", "name")},
		own, AttributeArgs(), SafetyArgs())
}

func InsertionArgs() []module.Arg {
	return []module.Arg{
		module.Choice("state", "Whether it should be there.", "present", "absent"),
		module.Pattern("insertafter", "A new one goes after the last line that matches this; EOF is the default."),
		module.Pattern("insertbefore", "A new one goes before the last line that matches this, or BOF."),
		module.Flag("create", false, "Make the file, and its folder, if it is missing."),
	}
}

func PathEditProbes(c *module.Call) []module.Probe { return EditProbes(c.Args.String("path")) }

// Compiled returns nil for an absent argument. Arguments were checked, so it cannot fail.
func Compiled(a module.Args, name string) *regexp.Regexp {
	if !a.Has(name) {
		return nil
	}
	re, _ := funcs.Pattern(a.String(name))
	return re
}

func FindLine(lines []string, first bool, matches func(string) bool) int {
	found := -1
	for i := 0; i < len(lines) && (found < 0 || !first); i++ {
		if matches(strings.TrimSuffix(lines[i], "\n")) {
			found = i
		}
	}
	return found
}

func InsertionPoint(a module.Args, lines []string, first bool) int {
	switch {
	case a.String("insertbefore") == "BOF" || a.String("insertafter") == "BOF":
		return 0
	case a.Has("insertbefore"):
		if at := FindLine(lines, first, Compiled(a, "insertbefore").MatchString); at >= 0 {
			return at
		}
	case a.Has("insertafter") && a.String("insertafter") != "EOF":
		if at := FindLine(lines, first, Compiled(a, "insertafter").MatchString); at >= 0 {
			return at + 1
		}
	}
	return len(lines)
}

func InsertLines(lines []string, at int, text string) []string {
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, text)
}
