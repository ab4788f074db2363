package files

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func blockinfileModule() *module.Module {
	patterns := &module.Patterns{}
	return &module.Module{
		Name:    "blockinfile",
		Summary: "Keeps some lines in a file, between two marker lines.",
		Args: editArgs(append([]module.Arg{
			module.Text("block", "The lines. If empty, the block is removed.").WithAlias("content").WithDefault(""),
			module.Line("marker", "The marker line. The default is Ansible's, so that its blocks are found.").
				WithDefault("# {mark} ANSIBLE MANAGED BLOCK"),
			module.Line("marker_begin", "What {mark} is in the first marker.").WithDefault("BEGIN"),
			module.Line("marker_end", "What {mark} is in the last marker.").WithDefault("END"),
			module.Flag("prepend_newline", false, "Keep an empty line before the block, unless it starts the file."),
			module.Flag("append_newline", false, "Keep an empty line after the block, unless it ends the file."),
		}, insertionArgs(patterns)...)...),
		Results: []string{"rc", "backup_file"},
		Check: func(c *module.Call) error {
			if marker(c.Args, "marker_begin") == marker(c.Args, "marker_end") {
				return errors.New("marker must contain {mark}, and marker_begin must differ from marker_end")
			}
			return c.Args.AtMostOne("insertafter", "insertbefore")
		},
		Probes: editProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			how := fileplan.WritingOf(c.Args)
			how.CreateEmpty = c.Args.String("state") == "present"
			err = planTextEdit(ctx, c, &plan, "Path", how, func(text string) (string, error) {
				edited, err := editBlock(patterns, c.Args, text)
				if edited != text {
					plan.Msg = blockMessage(c.Args)
				}
				return edited, err
			})
			return plan, err
		},
	}
}

func blockMessage(a module.Args) string {
	if a.String("state") == "absent" || a.String("block") == "" {
		return "Block removed"
	}
	return "Block inserted"
}

func marker(a module.Args, which string) string {
	return strings.ReplaceAll(a.String("marker"), "{mark}", a.String(which))
}

func editBlock(patterns *module.Patterns, a module.Args, text string) (edited string, err error) {
	lines, begin, end := slices.Collect(strings.Lines(text)), marker(a, "marker_begin"), marker(a, "marker_end")
	first, _ := findLine(lines, false, equalTo(begin))
	last, _ := findLine(lines, false, equalTo(end))
	at := min(first, last)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(first, last)+1)
	} else {
		at, err = blockInsertionPoint(patterns, a, lines)
	}
	if err != nil {
		return text, err
	}
	var block []string
	present := a.String("state") == "present"
	isEmptyLine := func(n int) bool { return strings.TrimRight(lines[n], "\r\n") == "" }
	if present && a.Bool("prepend_newline") && at > 0 && !isEmptyLine(at-1) {
		block = append(block, "\n")
	}
	if present && a.String("block") != "" {
		block = append(block, begin+"\n", strings.TrimSuffix(a.String("block"), "\n")+"\n", end+"\n")
	}
	if present && a.Bool("append_newline") && at < len(lines) && !isEmptyLine(at) {
		block = append(block, "\n")
	}
	return strings.Join(fileplan.InsertLines(lines, at, block...), ""), nil
}

var multilineFlag = regexp.MustCompile(`^\(\?[a-z]*m[a-z]*\)`)

// blockInsertionPoint searches the whole text, for the first match, if the pattern starts with (?m).
func blockInsertionPoint(patterns *module.Patterns, a module.Args, lines []string) (int, error) {
	anchor, text := cmp.Or(a.String("insertafter"), a.String("insertbefore")), strings.Join(lines, "")
	if !multilineFlag.MatchString(anchor) {
		at, _, err := insertionPoint(patterns, a, lines)
		return at, err
	}
	match, err := patterns.Search(anchor, 0, text)
	if match == nil {
		return len(lines), err
	}
	start, end := match.Span()
	if a.Has("insertafter") {
		return min(strings.Count(text[:end], "\n")+1, len(lines)), nil
	}
	return strings.Count(text[:start], "\n"), nil
}
