package modules

import (
	"context"
	"errors"
	"slices"
	"strings"
)

func (builtin) Blockinfile() *Module {
	return &Module{
		Name:    "blockinfile",
		Summary: "Keeps some lines in a file, between two marker lines.",
		Args: editArgs(append([]Arg{
			text("block", "The lines. If empty, the block is removed.").alias("content").or(""),
			line("marker", "The marker line. The default is Ansible's, so that its blocks are found.").or("# {mark} ANSIBLE MANAGED BLOCK"),
			line("marker_begin", "What {mark} is in the first marker.").or("BEGIN"),
			line("marker_end", "What {mark} is in the last marker.").or("END"),
		}, insertionArgs()...)...),
		Results: []string{"backup_file"},
		Check: func(c *Call) error {
			if !strings.Contains(c.Args.String("marker"), "{mark}") {
				return errors.New("marker must contain {mark}")
			}
			return nil
		},
		Probes: pathEditProbes,
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			mayBeMissing := c.Args.Bool("create") || c.Args.String("state") == "absent"
			err = c.planEdit(ctx, &plan, c.Args.String("path"), mayBeMissing, c.Args.writing(),
				func(text string) string { return editBlock(c.Args, slices.Collect(strings.Lines(text))) })
			return plan, err
		},
	}
}

func editBlock(a Args, lines []string) string {
	marker := func(name string) (string, int) {
		text := strings.ReplaceAll(a.String("marker"), "{mark}", a.String(name))
		return text + "\n", findLine(lines, false, func(have string) bool { return strings.TrimRight(have, "\r") == text })
	}
	begin, first := marker("marker_begin")
	end, last := marker("marker_end")
	at := min(first, last)
	if at < 0 {
		at = insertionPoint(a, lines, false)
	} else {
		lines = slices.Delete(lines, at, max(first, last)+1)
	}
	if block := a.String("block"); block != "" && a.String("state") == "present" {
		lines = insertLines(lines, at, begin+strings.TrimSuffix(block, "\n")+"\n"+end)
	}
	return strings.Join(lines, "")
}
