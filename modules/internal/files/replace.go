package files

import (
	"context"
	"fmt"
	"regexp"

	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func replaceModule() *module.Module {
	patterns := &module.Patterns{}
	return &module.Module{
		Name:    "replace",
		Summary: "Replaces every match of a pattern in a file.",
		Args: editArgs(
			patterns.Arg("regexp", "The pattern; ^ and $ match at each line.").AsRequired(),
			module.Text("replace", `The new text, which may use groups as \1 or \g<name>.`).WithDefault(""),
			patterns.Arg("after", "Only text after this pattern is touched."),
			patterns.Arg("before", "Only text before this pattern is touched."),
		),
		Results: []string{"rc", "backup_file"},
		Check: func(c *module.Call) error {
			pattern, err := patterns.Compile(c.Args.String("regexp"), pyre.Multiline)
			if err == nil {
				_, err = pattern.Replacement(c.Args.String("replace"))
			}
			if err != nil {
				return fmt.Errorf("Unable to process replace due to error: %w", err)
			}
			return nil
		},
		Probes: editProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Set("rc", value.Int(0))
			err = planTextEdit(ctx, c, &plan, "Path", fileplan.WritingOf(c.Args),
				keepingCRLF(c.Args, func(text string) (string, error) {
					edited, count, err := replaceAll(patterns, c.Args, text)
					if edited != text {
						plan.Msg = fmt.Sprintf("%d replacements made", count)
					} else if count < 0 {
						plan.Msg = "Pattern for before/after params did not match the given file"
					}
					return edited, err
				}))
			return plan, err
		},
	}
}

// replaceAll gives a count of -1 if after or before does not match.
func replaceAll(patterns *module.Patterns, a module.Args, text string) (edited string, count int, err error) {
	start, end, err := sectionOf(patterns, a.String("after"), a.String("before"), text)
	if err != nil || start < 0 {
		return text, -1, err
	}
	pattern, err := patterns.Compile(a.String("regexp"), pyre.Multiline)
	if err != nil {
		return text, 0, err
	}
	section, count, err := pattern.Replace(text[start:end], a.String("replace"), 0)
	return text[:start] + section + text[end:], count, err
}

var leadingFlags = regexp.MustCompile(`^\(\?([aimsx]+)\)`)

// sectionOf finds the text between two patterns, either of which may be empty. start is -1 if they do not match.
func sectionOf(patterns *module.Patterns, after, before, text string) (start, end int, err error) {
	if after+before == "" {
		return 0, len(text), nil
	}
	between := ".*"
	if after != "" && before != "" {
		between = ".*?"
	} else if after == "" {
		after = `\A` // Without it, a search that fails would start again at each character.
	}
	group := func(pattern string) string {
		if flags := leadingFlags.FindStringSubmatch(pattern); flags != nil {
			return "(?" + flags[1] + ":" + pattern[len(flags[0]):] + ")"
		}
		return "(?:" + pattern + ")"
	}
	pattern, err := patterns.Compile(group(after)+"(?P<runner_section>"+between+")"+group(before), pyre.DotAll)
	if err != nil {
		return -1, -1, err
	}
	match, err := pattern.Search(text)
	if match == nil {
		return -1, -1, err
	}
	section, err := pattern.Group("runner_section")
	start, end = match.GroupSpan(section)
	return start, end, err
}
