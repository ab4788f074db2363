package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func serviceModule() *module.Module {
	return &module.Module{
		Name: "service",
		Summary: "Starts, stops and enables a service, with systemd, OpenRC or Debian's init scripts. " +
			"It also takes systemd_service's arguments.",
		Args: slices.Concat(serviceArgs(), systemdArgs(), []module.Arg{
			module.Choice("use", "The service manager.", "auto", "systemd", "systemd_service", "openrc", "sysvinit", "service"),
			module.Word("runlevel", "OpenRC's run level.").WithDefault("default"),
			module.Duration("sleep", "Without systemd, a pause between the stop and the start of restarted."),
			module.Line("arguments", "Without systemd, more arguments for the service's script.").WithAlias("args"),
			module.Line("pattern", "With init scripts, a text in the list of processes which says that it runs, instead of its status."),
		}),
		Results: serviceResults(),
		Check:   checkService,
		Probes:  func(c *module.Call) []module.Probe { return append(unitProbes(c), host.ManagersProbe()) },
		Plan:    planService,
	}
}

func serviceArgs() []module.Arg {
	return []module.Arg{
		module.Word("name", "The service.").WithAlias("service", "unit"),
		module.Choice("state", "What it should be. restarted and reloaded are always changes.", "started",
			"stopped", "restarted", "reloaded").WithoutDefault(),
		module.OptionalFlag("enabled", "Whether it starts at boot."),
	}
}

func serviceResults() []string { return []string{"name", "state", "enabled", "status"} }

func asksOfService(a module.Args) bool { return a.Has("state") || a.Has("enabled") || a.Has("masked") }

func checkService(c *module.Call) error {
	switch a := c.Args; {
	case asksOfService(a) && !a.Has("name"):
		return errors.New("give name with state or enabled, or daemon_reload")
	case strings.ContainsAny(a.String("name"), "*?["):
		return errors.New("name must be one service, not a glob")
	case a.String("scope") == "global" && a.Has("state"):
		return errors.New("state cannot go with the scope global, which has no running services")
	}
	return nil
}

func planService(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	managers, err := host.FindManagers(ctx, c.Host)
	manager := strings.TrimSuffix(c.Args.String("use"), "_service")
	if manager == "auto" || manager == "service" {
		manager = managers.Services()
	}
	var commands []module.Command
	switch a := c.Args; {
	case err != nil || manager == "":
		return plan, cmp.Or(err, errors.New("the host has none of systemd, OpenRC and Debian's init scripts"))
	case manager == "systemd":
		plan, err = planUnit(ctx, c)
		for _, name := range []string{"sleep", "arguments", "pattern"} {
			plan.Warnings = append(plan.Warnings, module.Only(a.String(name) != "", "systemd has no use for service's argument "+name)...)
		}
		return plan, err
	case a.Has("masked") || a.String("scope") != "system" || a.Bool("no_block") || a.Bool("force"):
		return plan, errors.New("masked, scope, no_block and force need systemd, which the host does not run")
	case !a.Has("name"):
	case manager == "openrc":
		commands, err = openRCCommands(ctx, c)
	default:
		commands, err = initScriptCommands(ctx, c)
	}
	describeService(c, &plan.Result)
	return c.Running(plan, commands), err
}

func describeService(c *module.Call, result *module.Result) {
	for _, name := range []string{"name", "enabled", "state"} {
		if c.Args.Has(name) || name == "name" {
			result.Set(name, c.Args[name])
		}
	}
	if state := c.Args.String("state"); state == "restarted" || state == "reloaded" {
		result.Set("state", value.String("started"))
	}
}

// noSuchService has Ansible's words, which playbooks look for.
func noSuchService(a module.Args) error {
	return module.Missingf("Could not find the requested service %s: host", a.String("name"))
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

// scriptCommands brings a service to its state with a program that takes its name and a verb.
func scriptCommands(a module.Args, program string, active bool) []module.Command {
	run := func(verb string) module.Command {
		return module.Argv(append([]string{program, a.String("name"), verb}, strings.Fields(a.String("arguments"))...)...)
	}
	verb := serviceVerb(a.String("state"), active)
	switch {
	case verb == "":
		return nil
	case verb == "restart" && a.Has("sleep"):
		return []module.Command{run("stop"), module.Argv("sleep", fmt.Sprint(int(a.Duration("sleep").Seconds()))), run("start")}
	}
	return []module.Command{run(verb)}
}

func openRCCommands(ctx context.Context, c *module.Call) (commands []module.Command, err error) {
	name, level := c.Args.String("name"), c.Args.String("runlevel")
	exists, errExists := c.Host.Look(ctx, module.Query("rc-service", "--exists", name))
	status, errStatus := c.Host.Look(ctx, module.Query("rc-service", name, "status"))
	link, errLink := fileplan.Locate(ctx, c, "/etc/runlevels/"+level+"/"+name, false)
	if err := errors.Join(errExists, errStatus, errLink); err != nil || exists.Status != 0 {
		return nil, cmp.Or(err, noSuchService(c.Args))
	}
	if c.Args.Has("enabled") && c.Args.Bool("enabled") != link.Exists {
		verb := "add"
		if link.Exists {
			verb = "del"
		}
		commands = append(commands, module.Argv("rc-update", verb, name, level))
	}
	return append(commands, scriptCommands(c.Args, "rc-service", status.Status == 0)...), nil
}

func initScriptCommands(ctx context.Context, c *module.Call) (commands []module.Command, err error) {
	name := c.Args.String("name")
	script, err := fileplan.Locate(ctx, c, "/etc/init.d/"+name, true)
	if err != nil || !script.Exists {
		return nil, cmp.Or(err, noSuchService(c.Args))
	}
	links, errLinks := c.Host.Look(ctx, module.Probe{Kind: transport.GlobProbe, Subject: "/etc/rc?.d/S??" + name})
	if enabled := links.Status == 0; c.Args.Bool("enabled") && !enabled {
		commands = append(commands, module.Argv("update-rc.d", name, "defaults"), module.Argv("update-rc.d", name, "enable"))
	} else if c.Args.Has("enabled") && !c.Args.Bool("enabled") && enabled {
		commands = append(commands, module.Argv("update-rc.d", name, "disable"))
	}
	var active bool
	if pattern := c.Args.String("pattern"); pattern != "" {
		var processes string
		processes, err = c.Ask(ctx, module.Query("ps", "auxww"))
		active = strings.Contains(processes, pattern)
	} else {
		var status module.Finding
		status, err = c.Host.Look(ctx, module.Query("service", name, "status"))
		active = status.Status == 0
	}
	return append(commands, scriptCommands(c.Args, "service", active)...), cmp.Or(errLinks, err)
}
