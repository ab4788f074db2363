package commands

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func rawModule() *module.Module {
	raw := process{run: runRaw, describe: describeText}
	return &module.Module{
		Name:    "raw",
		Summary: "Runs a shell command, and keeps its output as it is. In Ansible it is the way to a host with no Python.",
		Args: []module.Arg{
			module.Text("cmd", "The script.").AsRequired(),
			module.Path("executable", "The shell; by default, the login shell over SSH, and that of the module shell otherwise.").OrEmpty(),
			module.Ignored("creates", "as in Ansible, raw passes over it. Use shell."),
			module.Ignored("removes", "as in Ansible, raw passes over it. Use shell."),
		},
		FreeForm:    "cmd",
		NoAsync:     true,
		ShowsOutput: true,
		Results:     processResults(),
		Plan:        func(_ context.Context, c *module.Call) (module.Plan, error) { return raw.plan(c), nil },
	}
}

// runRaw uses the login shell where Ansible hands the text straight to sshd: over SSH, and without sudo.
func runRaw(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	if c.Args.Has("executable") || c.Env.IsLocal() {
		return runShell(ctx, c, command)
	}
	variables, err := c.Environment(ctx)
	if err != nil {
		return module.Output{}, err
	}
	if variables["SUDO_USER"] != "" || variables["SHELL"] == "" {
		return runShell(ctx, c, command)
	}
	return runText(ctx, c, command, variables["SHELL"])
}
