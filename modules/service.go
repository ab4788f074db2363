package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
)

func (builtin) Service() *Module {
	return &Module{
		Name:    "service",
		Summary: "Starts, stops and enables a service, with systemd or OpenRC.",
		Args: []Arg{
			word("name", "The service."),
			choice("state", "What it should be. restarted and reloaded are always changes.", "started",
				"stopped", "restarted", "reloaded").noDefault(),
			optionalFlag("enabled", "Whether it starts at boot."),
			flag("daemon_reload", false, "Have systemd read its units first. That alone is no change."),
			word("runlevel", "OpenRC's run level.").or("default"),
		},
		Check: func(c *Call) error {
			if c.Args.Has("name") != (c.Args.Has("state") || c.Args.Has("enabled")) ||
				!c.Args.Has("name") && !c.Args.Bool("daemon_reload") {
				return errors.New("give name with state or enabled, or daemon_reload")
			}
			return nil
		},
		Probes: func(c *Call) []Probe { return []Probe{host.ManagersProbe(), unitProbe(c.Args.String("name"))} },
		Plan:   planService,
	}
}

func unitProbe(name string) Probe {
	return Query("systemctl", "show", "--property=LoadState,ActiveState,UnitFileState", "--", cmp.Or(name, "init.scope"))
}

func planService(ctx context.Context, c *Call) (plan Plan, err error) {
	managers, err := c.managers(ctx)
	decide := map[string]func(context.Context, *Call) ([]Command, error){"systemd": systemdCommands,
		"openrc": openRCCommands}[managers.Services()]
	if err != nil || decide == nil {
		return plan, cmp.Or(err, errors.New("the host runs neither systemd nor OpenRC"))
	}
	commands, err := decide(ctx, c)
	if !c.Args.Bool("daemon_reload") || managers.Services() != "systemd" {
		return c.running(plan, commands), err
	}
	// A unit that systemd does not know yet may be there after the reload.
	plan.Changed = len(commands) > 0 || errors.Is(err, fs.ErrNotExist)
	if plan.Changed {
		err = nil
	}
	plan.Act = func(ctx context.Context, result *Result) error {
		if err := c.run(ctx, argv("systemctl", "daemon-reload")); err != nil {
			return err
		}
		commands, err := decide(ctx, c)
		result.Changed = len(commands) > 0
		return cmp.Or(err, c.run(ctx, commands...))
	}
	return plan, err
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

func systemdCommands(ctx context.Context, c *Call) (commands []Command, err error) {
	name := c.Args.String("name")
	found, err := c.Host.Look(ctx, unitProbe(name))
	has := func(property string, values ...string) bool {
		return slices.ContainsFunc(values, func(v string) bool {
			return slices.Contains(strings.Fields(string(found.Output)), property+"="+v)
		})
	}
	active := has("ActiveState", "active", "activating", "reloading")
	switch {
	case err != nil || name == "":
		return nil, err
	case found.Status != 0:
		return nil, fmt.Errorf("systemctl: %s", found.Errors)
	case has("LoadState", "not-found") && !active && (c.Args.Bool("enabled") || serviceVerb(c.Args.String("state"), false) != ""):
		return nil, missingf("there is no service %s", name)
	case c.Args.Bool("enabled") && !has("UnitFileState", "enabled", "static", "alias", "indirect", "generated"):
		commands = append(commands, argv("systemctl", "enable", "--", name))
	case c.Args.Has("enabled") && !c.Args.Bool("enabled") && has("UnitFileState", "enabled"):
		commands = append(commands, argv("systemctl", "disable", "--", name))
	}
	if verb := serviceVerb(c.Args.String("state"), active); verb != "" {
		commands = append(commands, argv("systemctl", verb, "--", name))
	}
	return commands, nil
}

func openRCCommands(ctx context.Context, c *Call) (commands []Command, err error) {
	name, level := c.Args.String("name"), c.Args.String("runlevel")
	if name == "" {
		return nil, nil
	}
	exists, errExists := c.Host.Look(ctx, Query("rc-service", "--exists", name))
	status, errStatus := c.Host.Look(ctx, Query("rc-service", name, "status"))
	link, errLink := c.locate(ctx, "/etc/runlevels/"+level+"/"+name, false)
	if err := errors.Join(errExists, errStatus, errLink); err != nil || exists.Status != 0 {
		return nil, cmp.Or(err, missingf("there is no service %s", name))
	}
	if c.Args.Has("enabled") && c.Args.Bool("enabled") != link.Exists {
		verb := "add"
		if link.Exists {
			verb = "del"
		}
		commands = append(commands, argv("rc-update", verb, name, level))
	}
	if verb := serviceVerb(c.Args.String("state"), status.Status == 0); verb != "" {
		commands = append(commands, argv("rc-service", name, verb))
	}
	return commands, nil
}
