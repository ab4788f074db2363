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
		Results: []string{"found", "backup", "backup_file"},
		Check:   func(c *module.Call) error { return lineEdit{patterns, c.Args}.check() },
		Probes:  editProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			edit, absent := lineEdit{patterns, c.Args}, c.Args.String("state") == "absent"
			err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), absent || c.Args.Bool("create"), fileplan.WritingOf(c.Args),
				keepingCRLF(c.Args, func(text string) (edited string, err error) {
					if !absent {
						edited, plan.Msg, err = edit.put(text)
						return edited, err
					}
					edited, removed, err := edit.remove(text)
					if plan.Set("found", value.Int(removed)); removed > 0 {
						plan.Msg = fmt.Sprintf("%d line(s) removed", removed)
					}
					return edited, err
				}))
			plan.SetText("backup", plan.Values["backup_file"].AsString())
			if c.Args.Has("regexp") && c.Args.String("regexp") == "" || c.Args.Has("search_string") && c.Args.String("search_string") == "" {
				plan.Warnings = []string{c.Wording("lineinfile got an empty regexp or search_string, which matches every line",
					emptyPatternWarning(c.Args))}
			}
			return plan, err
		},
	}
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
	} else if e.args.Has("search_string") {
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
		if found, err := matches(line); err != nil {
			return text, 0, err
		} else if found {
			removed++
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String(), removed, nil
}

func (e lineEdit) put(text string) (edited, msg string, err error) {
	lines, line, at := slices.Collect(strings.Lines(text)), e.args.String("line"), -1
	if sought := e.sought(); sought != nil {
		at, err = findLine(lines, e.args.Bool("firstmatch"), sought)
	}
	if at >= 0 && err == nil && e.args.Bool("backrefs") {
		line, err = e.withGroups(lines[at])
	}
	line = strings.TrimSuffix(line, "\n")
	insertAt, anchored, errAnchor := insertionPoint(e.patterns, e.args, lines)
	if at < 0 && anchored && e.args.Bool("firstmatch") { // Ansible looks no further than the place where the line would go.
		at, _ = findLine(lines[:min(insertAt+1, len(lines))], false, equalTo(line))
	} else if at < 0 {
		at, _ = findLine(lines, false, equalTo(line))
	}
	switch {
	case err != nil || errAnchor != nil:
		return text, "", cmp.Or(err, errAnchor)
	case strings.Contains(line, "\n") && (at < 0 || !e.args.Bool("backrefs")) && strings.Contains("\n"+text, "\n"+line+"\n"):
		return text, "", nil // A "line" of several lines matches no single one, and would be added on every run.
	case at >= 0 && (lines[at] == line+"\n" || lines[at] == line+"\r\n" && !strings.Contains(e.args.String("regexp"), `\r`)):
		return text, "", nil
	case at >= 0:
		lines[at] = line + "\n"
		return strings.Join(lines, ""), "line replaced", nil
	case e.args.Bool("backrefs"):
		return text, "", nil
	}
	return strings.Join(fileplan.InsertLines(lines, insertAt, line+"\n"), ""), "line added", nil
}
