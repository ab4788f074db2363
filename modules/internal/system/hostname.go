package system

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

const hostnameFile = "/etc/hostname"

func hostnameModule() *module.Module {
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
			return append(fileplan.EditProbes(hostnameFile), module.Query("uname", "-n"))
		},
		ChangesFacts: true,
		ReturnsFacts: true,
		Plan:         planHostname,
	}
}

func planHostname(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	name := c.Args.String("name")
	plan.SetText("name", name)
	current, err := c.ReadText(ctx, module.Query("uname", "-n"))
	if err != nil {
		return plan, err
	}
	err = fileplan.PlanEdit(ctx, c, &plan, hostnameFile, true, fileplan.Writing{}, func(text string) (string, error) {
		return fileplan.SetEntry(text, name, func(string) bool { return true }, func(line string) bool { return line == name }), nil
	})
	if err != nil {
		return plan, err
	}
	if strings.TrimSpace(current) == name {
		err = describeName(ctx, c, &plan.Result)
		return plan, err
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if err := c.RunAll(ctx, module.Argv("hostname", name)); err != nil {
			return err
		}
		return describeName(ctx, c, result)
	}
	return plan, nil
}

// describeName returns the facts that depend on the name, so that those gathered before do not go stale.
func describeName(ctx context.Context, c *module.Call, result *module.Result) (err error) {
	result.HostFacts, err = gatherFacts(ctx, c, map[string]bool{"platform": true}, []string{"hostname", "nodename", "fqdn", "domain"})
	return err
}
