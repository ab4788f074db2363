package module

import (
	"bytes"
	"cmp"
	"context"
	"strings"
)

// Ask is ReadText for a Query that must succeed. Its failure is a Missing, since an earlier task may install the program.
func (c *Call) Ask(ctx context.Context, query Probe) (string, error) {
	found, err := c.Host.Look(ctx, query)
	program, _, _ := strings.Cut(query.Subject, "\x00")
	switch {
	case err != nil:
	case found.Status == 127:
		err = Missingf("the host has no %s", program)
	case found.Status != 0:
		err = Missingf("%s exited with %d: %s", program, found.Status, bytes.TrimSpace(found.Errors))
	}
	return string(found.Output), err
}

// LastWords is the end of what a command that failed has said. Secrets are hidden before it is cut, which could leave half of one.
func (c *Call) LastWords(out Output) string {
	said := c.Env.Secrets().Hide(cmp.Or(strings.TrimSpace(string(out.Stderr)), strings.TrimSpace(string(out.Stdout))))
	return said[max(0, len(said)-2000):]
}

// AddDiff adds one to a result only if the task asks for diffs, since its text may be private.
func (c *Call) AddDiff(result *Result, diff Diff) {
	if c.Diff {
		result.Diffs = append(result.Diffs, diff)
	}
}
