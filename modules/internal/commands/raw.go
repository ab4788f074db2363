package commands

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func rawModule() *module.Module {
	return &module.Module{
		Name:        "raw",
		ShowsOutput: true,
		Summary:     "Runs a shell command, and keeps its output as it is. In Ansible it is the way to a host with no Python.",
		Args:        shellArgs(),
		FreeForm:    "cmd",
		NoAsync:     true,
		Results:     processResults(),
		Plan:        func(_ context.Context, c *module.Call) (module.Plan, error) { return planProcess(c, runInShell), nil },
	}
}
