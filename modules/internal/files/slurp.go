package files

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"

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
		Plan:    planSlurp,
	}
}

func planSlurp(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	name := c.Args.String("src")
	at, err := fileplan.Locate(ctx, c, name, true)
	if err == nil && at.IsDir() {
		return plan, fmt.Errorf("Source is a directory and must be a file: %s", name)
	}
	var data string
	if err == nil {
		data, err = fileplan.ReadFile(ctx, c, name)
	}
	switch {
	case errors.Is(err, fs.ErrPermission):
		return plan, fmt.Errorf("File is not readable: %s: %w", name, err)
	case errors.Is(err, fs.ErrNotExist):
		return plan, module.Missingf("File not found: %s", name)
	case err != nil:
		return plan, err
	}
	plan.SetText("content", base64.StdEncoding.EncodeToString([]byte(data)))
	plan.SetText("encoding", "base64")
	plan.SetText("source", name)
	return plan, nil
}
