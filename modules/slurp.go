package modules

import (
	"context"
	"encoding/base64"
)

func (builtin) Slurp() *Module {
	return &Module{
		Name:    "slurp",
		Summary: "Reads a file from the host, as base64.",
		Args:    []Arg{pathArg("src", "The file.").required().alias("path")},
		Results: []string{"content", "encoding", "source"},
		Probes:  func(c *Call) []Probe { return editProbes(c.Args.String("src")) },
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			at, err := c.regularFile(ctx, c.Args.String("src"))
			if err != nil {
				return plan, err
			}
			data, err := c.read(ctx, Read(at.path))
			plan.setText("content", base64.StdEncoding.EncodeToString([]byte(data)))
			plan.setText("encoding", "base64")
			plan.setText("source", c.Args.String("src"))
			return plan, err
		},
	}
}
