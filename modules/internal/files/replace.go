package files

import (
	"context"
	"errors"
	"fmt"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
)

func replaceModule() *module.Module {
	return &module.Module{
		Name:    "replace",
		Summary: "Replaces every match of a pattern in a file.",
		Args: fileplan.EditArgs(
			module.Pattern("regexp", "The pattern; ^ and $ match at each line.").AsRequired(),
			module.Text("replace", `The new text, which may use groups as \1.`).WithDefault(""),
			module.Pattern("after", "Only text after this pattern is touched."),
			module.Pattern("before", "Only text before this pattern is touched."),
		),
		Results: []string{"backup_file"},
		Probes:  fileplan.PathEditProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			part := ".*"
			if c.Args.Has("after") && c.Args.Has("before") {
				part = ".*?"
			}
			within, errWithin := funcs.Pattern(fmt.Sprintf("(?s)(?:%s)(?P<runner_part>%s)(?:%s)",
				c.Args.String("after"), part, c.Args.String("before")))
			re, errPattern := funcs.Pattern("(?m)" + c.Args.String("regexp"))
			if err := errors.Join(errWithin, errPattern); err != nil {
				return plan, err
			}
			err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), false, fileplan.WritingOf(c.Args), func(text string) string {
				match := within.FindStringSubmatchIndex(text)
				if match == nil {
					return text
				}
				bounds := match[2*within.SubexpIndex("runner_part"):]
				return text[:bounds[0]] + re.ReplaceAllString(text[bounds[0]:bounds[1]], funcs.Replacement(c.Args.String("replace"))) +
					text[bounds[1]:]
			})
			return plan, err
		},
	}
}
