package system

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func hostnameModule() *module.Module {
	const file = "/etc/hostname"
	return &module.Module{
		Name:    "hostname",
		Summary: "Sets the host's name, now and in /etc/hostname. It leaves /etc/hosts alone.",
		Args: []module.Arg{
			module.Word("name", "The name.").AsRequired(),
			supporting(module.Choice("use", "The kind of system. On each, the name is set in the same way.", "systemd", "debian", "alpine", "redhat",
				"sles", "openrc", "generic", "freebsd", "openbsd", "macos", "macosx", "darwin", "solaris").WithoutDefault(),
				"systemd", "debian", "alpine", "redhat", "sles", "openrc", "generic"),
		},
		Results: []string{"name"},
		Probes: func(*module.Call) []module.Probe {
			return append(fileplan.EditProbes(file), module.Query("uname", "-n"))
		},
		ChangesFacts: true,
		ReturnsFacts: true,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			name := c.Args.String("name")
			current, err := c.ReadText(ctx, module.Query("uname", "-n"))
			err = cmp.Or(err, fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{}, func(text string) (string, error) {
				return fileplan.SetEntry(text, name, func(string) bool { return true }, func(line string) bool { return line == name }), nil
			}))
			plan.SetText("name", name)
			if err != nil || strings.TrimSpace(current) == name {
				return plan, cmp.Or(err, describeName(ctx, c, &plan.Result))
			}
			plan.Changed = true
			plan.Act = func(ctx context.Context, result *module.Result) error {
				return cmp.Or(c.RunAll(ctx, module.Argv("hostname", name)), describeName(ctx, c, result))
			}
			return plan, nil
		},
	}
}

// describeName keeps the facts that setup has stored from going stale. In HCL, they are simply gathered anew.
func describeName(ctx context.Context, c *module.Call, result *module.Result) (err error) {
	if c.Ansible {
		result.HostFacts, err = gatherFacts(ctx, c, map[string]bool{"platform": true}, []string{"hostname", "nodename", "fqdn", "domain"})
	}
	return err
}
