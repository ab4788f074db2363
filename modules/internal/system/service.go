package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func serviceModule() *module.Module {
	return &module.Module{
		Name:    "service",
		Summary: "Starts, stops and enables a service, with systemd or OpenRC.",
		Args: []module.Arg{
			module.Word("name", "The service."),
			module.Choice("state", "What it should be. restarted and reloaded are always changes.", "started",
				"stopped", "restarted", "reloaded").WithoutDefault(),
			module.OptionalFlag("enabled", "Whether it starts at boot."),
			module.Flag("daemon_reload", false, "Have systemd read its units first. That alone is no change."),
			module.Word("runlevel", "OpenRC's run level.").WithDefault("default"),
			module.Choice("use", "The service manager.", "auto", "systemd", "systemd_service", "openrc", "service"),
			module.Duration("sleep", "With OpenRC, a pause between the stop and the start of restarted."),
			module.Line("arguments", "With OpenRC, more arguments for rc-service.").WithAlias("args"),
			module.Ignored("pattern", "the service manager says whether it runs."),
		},
		Results: []string{"name", "state", "enabled", "status"},
		Check: func(c *module.Call) error {
			if c.Args.Has("name") != (c.Args.Has("state") || c.Args.Has("enabled")) ||
				!c.Args.Has("name") && !c.Args.Bool("daemon_reload") {
				return errors.New("give name with state or enabled, or daemon_reload")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			return []module.Probe{host.ManagersProbe(), unitProbe(c.Args.String("name"))}
		},
		Plan: planService,
	}
}

func unitProbe(name string) module.Probe {
	const properties = "LoadState,ActiveState,SubState,UnitFileState,MainPID,FragmentPath"
	return module.Query("systemctl", "show", "--property="+properties, "--", cmp.Or(name, "init.scope"))
}

func planService(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	managers, err := managers(ctx, c)
	manager := strings.TrimSuffix(c.Args.String("use"), "_service")
	if manager == "auto" || manager == "service" {
		manager = managers.Services()
	}
	decide := map[string]func(context.Context, *module.Call) ([]module.Command, error){"systemd": systemdCommands,
		"openrc": openRCCommands}[manager]
	if err != nil || decide == nil {
		return plan, cmp.Or(err, errors.New("the host runs neither systemd nor OpenRC"))
	}
	commands, err := decide(ctx, c)
	describeService(ctx, c, &plan.Result, manager)
	if !c.Args.Bool("daemon_reload") || manager != "systemd" {
		return c.Running(plan, commands), err
	}
	// A unit that systemd does not know yet may be there after the reload.
	plan.Changed = len(commands) > 0 || errors.Is(err, fs.ErrNotExist)
	if plan.Changed {
		err = nil
	}
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if err := c.RunAll(ctx, module.Argv("systemctl", "daemon-reload")); err != nil {
			return err
		}
		commands, err := decide(ctx, c)
		result.Changed = len(commands) > 0
		return cmp.Or(err, c.RunAll(ctx, commands...))
	}
	return plan, err
}

// describeService gives status as it is before the change, as Ansible does.
func describeService(ctx context.Context, c *module.Call, result *module.Result, manager string) {
	result.SetAll(map[string]value.Value{"name": c.Args["name"], "enabled": c.Args["enabled"], "state": c.Args["state"]})
	if state := c.Args.String("state"); state == "restarted" || state == "reloaded" {
		result.SetText("state", "started")
	}
	if manager == "systemd" && c.Args.Has("name") {
		properties, _ := c.ReadText(ctx, unitProbe(c.Args.String("name"))) // The decision has reported any error.
		status := map[string]value.Value{}
		for line := range strings.Lines(properties) {
			key, text, _ := strings.Cut(strings.TrimSpace(line), "=")
			status[key] = value.String(text)
		}
		result.Set("status", value.Object(status))
	}
}

// serviceVerb is what brings a service to state, or "".
func serviceVerb(state string, active bool) string {
	switch {
	case state == "stopped" && active:
		return "stop"
	case state == "restarted":
		return "restart"
	case state == "reloaded" && active:
		return "reload"
	case (state == "started" || state == "reloaded") && !active:
		return "start"
	}
	return ""
}

func systemdCommands(ctx context.Context, c *module.Call) (commands []module.Command, err error) {
	name := c.Args.String("name")
	found, err := c.Host.Look(ctx, unitProbe(name))
	has := func(property string, values ...string) bool {
		return slices.ContainsFunc(values, func(v string) bool {
			return slices.Contains(strings.Fields(string(found.Output)), property+"="+v)
		})
	}
	active := has("ActiveState", "active", "activating", "reloading") ||
		c.Args.String("state") == "stopped" && has("ActiveState", "deactivating")
	switch {
	case err != nil || name == "":
		return nil, err
	case found.Status != 0:
		return nil, fmt.Errorf("systemctl: %s", found.Errors)
	case has("LoadState", "not-found") && !active && (c.Args.Bool("enabled") || serviceVerb(c.Args.String("state"), false) != ""):
		return nil, module.Missingf("there is no service %s", name)
	case c.Args.Bool("enabled") && !has("UnitFileState", "enabled", "static", "alias", "indirect", "generated"):
		commands = append(commands, module.Argv("systemctl", "enable", "--", name))
	case c.Args.Has("enabled") && !c.Args.Bool("enabled") && has("UnitFileState", "enabled"):
		commands = append(commands, module.Argv("systemctl", "disable", "--", name))
	}
	if verb := serviceVerb(c.Args.String("state"), active); verb != "" {
		commands = append(commands, module.Argv("systemctl", verb, "--", name))
	}
	return commands, nil
}

func openRCCommands(ctx context.Context, c *module.Call) (commands []module.Command, err error) {
	name, level := c.Args.String("name"), c.Args.String("runlevel")
	if name == "" {
		return nil, nil
	}
	exists, errExists := c.Host.Look(ctx, module.Query("rc-service", "--exists", name))
	status, errStatus := c.Host.Look(ctx, module.Query("rc-service", name, "status"))
	link, errLink := fileplan.Locate(ctx, c, "/etc/runlevels/"+level+"/"+name, false)
	if err := errors.Join(errExists, errStatus, errLink); err != nil || exists.Status != 0 {
		return nil, cmp.Or(err, module.Missingf("there is no service %s", name))
	}
	if c.Args.Has("enabled") && c.Args.Bool("enabled") != link.Exists {
		verb := "add"
		if link.Exists {
			verb = "del"
		}
		commands = append(commands, module.Argv("rc-update", verb, name, level))
	}
	run := func(verb string) module.Command {
		return module.Argv(append([]string{"rc-service", name, verb}, strings.Fields(c.Args.String("arguments"))...)...)
	}
	if verb := serviceVerb(c.Args.String("state"), status.Status == 0); verb == "restart" && c.Args.Has("sleep") {
		commands = append(commands, run("stop"), module.Argv("sleep", fmt.Sprint(int(c.Args.Duration("sleep").Seconds()))), run("start"))
	} else if verb != "" {
		commands = append(commands, run(verb))
	}
	return commands, nil
}
