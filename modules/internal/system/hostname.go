package system

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func hostnameModule() *module.Module {
	const file = "/etc/hostname"
	return &module.Module{
		Name:    "hostname",
		Summary: "Sets the host's name, now and in /etc/hostname. It leaves /etc/hosts alone.",
		Args: []module.Arg{
			module.Word("name", "The name.").AsRequired(),
			module.Ignored("use", "the name is set in one way on every host."),
		},
		Results: []string{"name"},
		Probes: func(*module.Call) []module.Probe {
			return append(fileplan.EditProbes(file), module.Query("uname", "-n"))
		},
		ChangesFacts: true,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			name := c.Args.String("name")
			current, err := c.ReadText(ctx, module.Query("uname", "-n"))
			err = cmp.Or(err, fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{}, func(text string) (string, error) {
				return fileplan.SetEntry(text, name, func(string) bool { return true }, func(line string) bool { return line == name }), nil
			}))
			plan.SetText("name", name)
			if strings.TrimSpace(current) != name {
				plan = c.Running(plan, []module.Command{module.Argv("hostname", name)})
			}
			return plan, err
		},
	}
}
