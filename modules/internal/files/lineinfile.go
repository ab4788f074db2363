package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func lineinfileModule() *module.Module {
	patterns := &module.Patterns{}
	return &module.Module{
		Name:    "lineinfile",
		Summary: "Makes sure that a line is in a file, or is not.",
		Args: editArgs(append([]module.Arg{
			module.Text("line", "The line.").WithAlias("value"),
			patterns.Arg("regexp", "The last line that matches is replaced; with absent, all are removed.").WithAlias("regex"),
			module.Text("search_string", "Like regexp, but plain text."),
			module.Flag("backrefs", false, `line may use the groups of regexp, as \1. If nothing matches, nothing is added.`),
			module.Flag("firstmatch", false, "Take the first line that matches, not the last."),
		}, insertionArgs(patterns)...)...),
		Results: []string{"found", "rc", "backup", "backup_file"},
		Check:   func(c *module.Call) error { return lineEdit{patterns, c.Args}.check() },
		Probes:  editProbes,
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			return lineEdit{patterns, c.Args}.plan(ctx, c)
		},
	}
}

func (e lineEdit) plan(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	edit := func(text string) (edited string, err error) {
		if e.args.String("state") == "present" {
			edited, plan.Msg, err = e.put(text)
			return edited, err
		}
		edited, removed, err := e.remove(text)
		plan.Set("found", value.Int(removed))
		if removed > 0 {
			plan.Msg = fmt.Sprintf("%d line(s) removed", removed)
		}
		return edited, err
	}
	err = planTextEdit(ctx, c, &plan, "Destination", fileplan.WritingOf(e.args), keepingCRLF(e.args, edit))
	plan.SetText("backup", plan.Values["backup_file"].AsString())
	hasPattern := e.args.Has("regexp") || e.args.Has("search_string")
	if hasPattern && e.args.String("regexp")+e.args.String("search_string") == "" {
		plan.Warnings = []string{emptyPatternWarning(e.args)}
	}
	return plan, err
}

func emptyPatternWarning(a module.Args) string {
	const form = "The %s is an empty string, which will match every line in the file. " +
		"This may have unintended consequences, such as replacing the last line in the file rather than appending."
	if a.Has("regexp") {
		return fmt.Sprintf(form, "regular expression") + " If this is desired, use '^' to match every line in the file and avoid this warning."
	}
	return fmt.Sprintf(form, "search string")
}

type lineEdit struct {
	patterns *module.Patterns
	args     module.Args
}

func (e lineEdit) check() error {
	switch a := e.args; {
	case !a.Has("line") && (a.String("state") == "present" || !a.Has("regexp") && !a.Has("search_string")):
		return errors.New("line is required")
	case a.Bool("backrefs") && !a.Has("regexp"):
		return errors.New("backrefs needs regexp")
	case a.Bool("backrefs") && a.String("state") == "present":
		if _, err := e.withGroups(""); err != nil {
			return fmt.Errorf("line: %w", err)
		}
	}
	return cmp.Or(e.args.AtMostOne("insertafter", "insertbefore"), e.args.AtMostOne("regexp", "search_string"))
}

// sought is nil if there is neither regexp nor search_string. It sees a line with its end, as in Ansible.
func (e lineEdit) sought() func(string) (bool, error) {
	if e.args.Has("regexp") {
		return matching(e.patterns, e.args.String("regexp"))
	}
	if e.args.Has("search_string") {
		return func(line string) (bool, error) { return strings.Contains(line, e.args.String("search_string")), nil }
	}
	return nil
}

func (e lineEdit) withGroups(matched string) (string, error) {
	pattern, err := e.patterns.Compile(e.args.String("regexp"), 0)
	if err != nil {
		return "", err
	}
	replacement, errReplacement := pattern.Replacement(e.args.String("line"))
	match, errSearch := pattern.Search(matched)
	if err := cmp.Or(errReplacement, errSearch); err != nil || match == nil {
		return "", err
	}
	return replacement.Expand(match), nil
}

func (e lineEdit) remove(text string) (edited string, removed int, err error) {
	matches := e.sought()
	if matches == nil {
		matches = equalTo(strings.TrimSuffix(e.args.String("line"), "\n"))
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		found, err := matches(line)
		if err != nil {
			return text, 0, err
		}
		if found {
			removed++
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String(), removed, nil
}

// match finds the line that regexp or search_string means, if any, and returns the wanted line with its groups filled in.
func (e lineEdit) match(lines []string) (at int, line string, err error) {
	at, line = -1, e.args.String("line")
	if sought := e.sought(); sought != nil {
		at, err = findLine(lines, e.args.Bool("firstmatch"), sought)
	}
	if at >= 0 && err == nil && e.args.Bool("backrefs") {
		line, err = e.withGroups(lines[at])
	}
	return at, strings.TrimSuffix(line, "\n"), err
}

// isWanted takes a line that ends in CRLF for the wanted one, unless regexp speaks of CR.
func (e lineEdit) isWanted(have, want string) bool {
	return have == want+"\n" || have == want+"\r\n" && !strings.Contains(e.args.String("regexp"), `\r`)
}

func (e lineEdit) put(text string) (edited, msg string, err error) {
	lines := slices.Collect(strings.Lines(text))
	at, line, err := e.match(lines)
	if err != nil {
		return text, "", err
	}
	insertAt, anchored, err := insertionPoint(e.patterns, e.args, lines)
	if err != nil {
		return text, "", err
	}
	if at < 0 {
		searched := lines
		if anchored && e.args.Bool("firstmatch") { // Ansible looks no further than the place where the line would go.
			searched = lines[:min(insertAt+1, len(lines))]
		}
		at, _ = findLine(searched, false, equalTo(line))
	}
	// A "line" of several lines matches no single one, and would be added on every run.
	hasAllLines := strings.Contains(line, "\n") && strings.Contains("\n"+text, "\n"+line+"\n")
	switch backrefs := e.args.Bool("backrefs"); {
	case hasAllLines && !backrefs, at < 0 && backrefs, at >= 0 && e.isWanted(lines[at], line):
		return text, "", nil
	case at >= 0:
		lines[at] = line + "\n"
		return strings.Join(lines, ""), "line replaced", nil
	}
	return strings.Join(fileplan.InsertLines(lines, insertAt, line+"\n"), ""), "line added", nil
}
