package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
)

func lineinfileModule() *module.Module {
	return &module.Module{
		Name:    "lineinfile",
		Summary: "Makes sure that a line is in a file, or is not.",
		Args: fileplan.EditArgs(append([]module.Arg{
			module.Text("line", "The line.").WithAlias("value"),
			module.Pattern("regexp", "The last line that matches is replaced; with absent, all are removed.").WithAlias("regex"),
			module.Text("search_string", "Like regexp, but plain text."),
			module.Flag("backrefs", false, `line may use the groups of regexp, as \1. If nothing matches, nothing is added.`),
			module.Flag("firstmatch", false, "Take the first line that matches, not the last."),
		}, fileplan.InsertionArgs()...)...),
		Results: []string{"backup_file"},
		Check: func(c *module.Call) error {
			switch a := c.Args; {
			case !a.Has("line") && (a.String("state") == "present" || !a.Has("regexp") && !a.Has("search_string")):
				return errors.New("line is required")
			case a.Bool("backrefs") && !a.Has("regexp"):
				return errors.New("backrefs needs regexp")
			case a.Has("insertafter") && a.Has("insertbefore"), a.Has("regexp") && a.Has("search_string"):
				return errors.New("give only one of insertafter and insertbefore, and only one of regexp and search_string")
			}
			return nil
		},
		Probes: fileplan.PathEditProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			absent := c.Args.String("state") == "absent"
			err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), absent || c.Args.Bool("create"), fileplan.WritingOf(c.Args), func(text string) string {
				return editLine(c.Args, slices.Collect(strings.Lines(text)), absent)
			})
			return plan, err
		},
	}
}

func editLine(a module.Args, lines []string, absent bool) string {
	line := a.String("line")
	re := fileplan.Compiled(a, "regexp")
	first := a.Bool("firstmatch")
	exact := func(have string) bool { return strings.TrimRight(have, "\r") == strings.TrimSuffix(line, "\n") }
	matches := exact
	if re != nil {
		matches = re.MatchString
	} else if a.Has("search_string") {
		matches = func(have string) bool { return strings.Contains(have, a.String("search_string")) }
	}
	if absent {
		return strings.Join(slices.DeleteFunc(lines, func(have string) bool { return matches(strings.TrimSuffix(have, "\n")) }), "")
	}
	at := fileplan.FindLine(lines, first, matches)
	if at >= 0 && a.Bool("backrefs") {
		have := strings.TrimSuffix(lines[at], "\n")
		line = string(re.ExpandString(nil, funcs.Replacement(line), have, re.FindStringSubmatchIndex(have)))
	} else if at < 0 {
		at = fileplan.FindLine(lines, false, exact)
	}
	line = strings.TrimSuffix(line, "\n") + "\n"
	whole := strings.Join(lines, "")
	switch {
	case strings.Count(line, "\n") > 1 && strings.Contains("\n"+whole, "\n"+line):
		return whole // a "line" of several lines matches no single one, and would be added on every run
	case at >= 0:
		lines[at] = line
	case !a.Bool("backrefs"):
		lines = fileplan.InsertLines(lines, fileplan.InsertionPoint(a, lines, first), line)
	}
	return strings.Join(lines, "")
}
