package files

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func blockinfileModule() *module.Module {
	return &module.Module{
		Name:    "blockinfile",
		Summary: "Keeps some lines in a file, between two marker lines.",
		Args: fileplan.EditArgs(append([]module.Arg{
			module.Text("block", "The lines. If empty, the block is removed.").WithAlias("content").WithDefault(""),
			module.Line("marker", "The marker line. The default is Ansible's, so that its blocks are found.").WithDefault("# {mark} ANSIBLE MANAGED BLOCK"),
			module.Line("marker_begin", "What {mark} is in the first marker.").WithDefault("BEGIN"),
			module.Line("marker_end", "What {mark} is in the last marker.").WithDefault("END"),
		}, fileplan.InsertionArgs()...)...),
		Results: []string{"backup_file"},
		Check: func(c *module.Call) error {
			if !strings.Contains(c.Args.String("marker"), "{mark}") {
				return errors.New("marker must contain {mark}")
			}
			return nil
		},
		Probes: fileplan.PathEditProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			mayBeMissing := c.Args.Bool("create") || c.Args.String("state") == "absent"
			err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), mayBeMissing, fileplan.WritingOf(c.Args),
				func(text string) string { return editBlock(c.Args, slices.Collect(strings.Lines(text))) })
			return plan, err
		},
	}
}

func editBlock(a module.Args, lines []string) string {
	marker := func(name string) (string, int) {
		text := strings.ReplaceAll(a.String("marker"), "{mark}", a.String(name))
		return text + "\n", fileplan.FindLine(lines, false, func(have string) bool { return strings.TrimRight(have, "\r") == text })
	}
	begin, first := marker("marker_begin")
	end, last := marker("marker_end")
	at := min(first, last)
	if at < 0 {
		at = fileplan.InsertionPoint(a, lines, false)
	} else {
		lines = slices.Delete(lines, at, max(first, last)+1)
	}
	if block := a.String("block"); block != "" && a.String("state") == "present" {
		lines = fileplan.InsertLines(lines, at, begin+strings.TrimSuffix(block, "\n")+"\n"+end)
	}
	return strings.Join(lines, "")
}
