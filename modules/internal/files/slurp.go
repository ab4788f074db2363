package files

import (
	"context"
	"encoding/base64"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func slurpModule() *module.Module {
	return &module.Module{
		Name:    "slurp",
		Summary: "Reads a file from the host, as base64.",
		Args:    []module.Arg{module.Path("src", "The file.").AsRequired().WithAlias("path")},
		Results: []string{"content", "encoding", "source"},
		Probes:  func(c *module.Call) []module.Probe { return fileplan.EditProbes(c.Args.String("src")) },
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			at, err := fileplan.RegularFile(ctx, c, c.Args.String("src"))
			if err != nil {
				return plan, err
			}
			data, err := c.ReadText(ctx, module.Read(at.Path))
			plan.SetText("content", base64.StdEncoding.EncodeToString([]byte(data)))
			plan.SetText("encoding", "base64")
			plan.SetText("source", c.Args.String("src"))
			return plan, err
		},
	}
}
