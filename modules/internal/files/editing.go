package files

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// editArgs declares what lineinfile, blockinfile and replace share.
func editArgs(own ...module.Arg) []module.Arg {
	path := module.Path("path", "The file. A link is followed.").AsRequired().WithAlias("dest", "destfile", "name")
	encoding := fileplan.EncodingArg("encoding", "The file's character set.")
	return slices.Concat([]module.Arg{path}, own, []module.Arg{encoding}, fileplan.AttributeArgs(), fileplan.SafetyArgs())
}

func insertionArgs(patterns *module.Patterns) []module.Arg {
	return []module.Arg{
		module.Choice("state", "Whether it should be there.", "present", "absent"),
		patterns.Arg("insertafter", "A new one goes after the last line that matches this; EOF is the default."),
		patterns.Arg("insertbefore", "A new one goes before the last line that matches this, or BOF."),
		module.Flag("create", false, "Make the file, and its folder, if it is missing."),
	}
}

func editProbes(c *module.Call) []module.Probe { return fileplan.EditProbes(c.Args.String("path")) }

// planTextEdit edits the file of lineinfile, blockinfile or replace, with Ansible's messages. noun is the module's word for the file.
func planTextEdit(ctx context.Context, c *module.Call, plan *module.Plan, noun string, how fileplan.Writing, edit fileplan.Edit) error {
	name, absent := c.Args.String("path"), c.Args.String("state") == "absent"
	at, err := fileplan.Locate(ctx, c, name, true)
	switch {
	case err != nil:
		return err
	case at.IsDir():
		plan.Set("rc", value.Int(256))
		return fmt.Errorf("Path %s is a directory !", name)
	case !at.Exists && !absent && !c.Args.Bool("create"):
		plan.Set("rc", value.Int(257))
		return module.Missingf("%s %s does not exist !", noun, name)
	}
	if err := fileplan.PlanEdit(ctx, c, plan, name, true, how, edit); err != nil {
		return err
	}
	switch {
	case !at.Exists && absent:
		plan.Msg = "file not present"
	case !at.Exists && how.CreateEmpty:
		plan.Msg = "File created"
	case plan.Changed && plan.Files[len(plan.Files)-1].Op == transport.SetAttrs:
		plan.Msg = "ownership, perms or SE linux context changed"
	}
	plan.SetText("msg", plan.Msg)
	return nil
}

// keepingCRLF shows an edit LF in a file whose lines all end in CRLF, unless one of the arguments speaks of CR.
func keepingCRLF(a module.Args, edit fileplan.Edit) fileplan.Edit {
	return func(text string) (string, error) {
		given := a.String("regexp") + a.String("replace") + a.String("line") + a.String("search_string")
		namesCR := strings.Contains(given, "\r") || strings.Contains(given, `\r`) || strings.Contains(strings.ToLower(given), `\x0d`)
		allCRLF := strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n")
		if namesCR || !allCRLF {
			return edit(text)
		}
		edited, err := edit(strings.ReplaceAll(text, "\r\n", "\n"))
		return strings.ReplaceAll(edited, "\n", "\r\n"), err
	}
}

// findLine returns the index of the last line that matches, or of the first, or -1.
func findLine(lines []string, first bool, matches func(line string) (bool, error)) (int, error) {
	for n := range lines {
		if !first {
			n = len(lines) - 1 - n
		}
		if found, err := matches(lines[n]); found || err != nil {
			return n, err
		}
	}
	return -1, nil
}

func matching(patterns *module.Patterns, pattern string) func(string) (bool, error) {
	compiled, err := patterns.Compile(pattern, 0)
	return func(line string) (bool, error) {
		if err != nil {
			return false, err
		}
		match, err := compiled.Search(line)
		return match != nil, err
	}
}

func equalTo(want string) func(string) (bool, error) {
	return func(line string) (bool, error) { return strings.TrimRight(line, "\r\n") == want, nil }
}

// insertionPoint is the index that a new line gets. anchored says that insertafter or insertbefore matched.
func insertionPoint(patterns *module.Patterns, a module.Args, lines []string) (at int, anchored bool, err error) {
	after, before := a.String("insertafter"), a.String("insertbefore")
	if before == "BOF" || after == "BOF" {
		return 0, false, nil
	}
	if before == "" && (after == "" || after == "EOF") {
		return len(lines), false, nil
	}
	at, err = findLine(lines, a.Bool("firstmatch"), matching(patterns, cmp.Or(before, after)))
	switch {
	case at < 0:
		return len(lines), false, nil
	case before != "":
		return at, true, err
	}
	return at + 1, true, err
}
