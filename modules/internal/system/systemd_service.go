package system

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
)

func systemdModule() *module.Module {
	return &module.Module{
		Name:    "systemd_service",
		Aliases: []string{"systemd"},
		Summary: "Starts, stops, enables and masks a unit of systemd. status has the unit's properties from before the change.",
		Args:    slices.Concat(serviceArgs(), systemdArgs()),
		Results: serviceResults(),
		Check:   checkService,
		Probes:  unitProbes,
		Plan:    planUnit,
	}
}

func systemdArgs() []module.Arg {
	return []module.Arg{
		module.OptionalFlag("masked", "Whether nothing at all can start it."),
		module.Flag("daemon_reload", false, "Have systemd read its units first. That alone is no change.").WithAlias("daemon-reload"),
		module.Flag("daemon_reexec", false, "Have systemd start itself anew first. That alone is no change.").WithAlias("daemon-reexec"),
		module.Choice("scope", "Whose units: the system's, the task's user's, or those of all users.", "system", "user", "global"),
		module.Flag("no_block", false, "Do not wait until it has started or stopped."),
		module.Flag("force", false, "Replace the links that are in the way."),
	}
}

func reloadsSystemd(a module.Args) bool { return a.Bool("daemon_reload") || a.Bool("daemon_reexec") }

// systemctl is the start of its command line.
type systemctl []string

func (s systemctl) with(words ...string) []string { return slices.Concat(s, words) }

func (s systemctl) probe(verb string, a module.Args) module.Probe {
	return module.Query(s.with(verb, "--", unitName(a))...)
}

// asksOfFile says that is-enabled is needed, for which systemd searches all its folders.
func asksOfFile(a module.Args) bool { return a.Has("enabled") || a.Has("masked") }

func unitProbes(c *module.Call) []module.Probe {
	if !c.Args.Has("name") || c.Args.String("scope") != "system" {
		return []module.Probe{}
	}
	s := systemctl{"systemctl"}
	probes := []module.Probe{s.probe("show", c.Args)}
	if asksOfFile(c.Args) {
		probes = append(probes, s.probe("is-enabled", c.Args))
	}
	return probes
}

func systemctlFor(ctx context.Context, c *module.Call) (systemctl, error) {
	if scope := c.Args.String("scope"); scope != "user" {
		return append(systemctl{"systemctl"}, module.Only(scope == "global", "--global")...), nil
	}
	// sudo does not say where the user's own systemd listens.
	me, err := host.WhoAmI(ctx, c.Host)
	folder := cmp.Or(c.Host.Environment()["XDG_RUNTIME_DIR"], fmt.Sprint("/run/user/", me.UID))
	return systemctl{"env", "XDG_RUNTIME_DIR=" + folder, "systemctl", "--user"}, err
}

func planUnit(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	s, err := systemctlFor(ctx, c)
	if err != nil {
		return plan, err
	}
	steps, err := decideUnit(ctx, c, s, &plan.Result)
	if reloadsSystemd(c.Args) {
		// A unit that systemd does not know yet, or cannot load, may be there after the reload.
		plan.Changed = plan.Changed || errors.Is(err, fs.ErrNotExist)
		plan.Unpredictable = !plan.Changed && (steps.unsure != "" || err != nil)
		plan.Act = func(ctx context.Context, result *module.Result) error { return reloadAndChangeUnit(ctx, c, s, result) }
		return plan, nil
	}
	if err != nil || !plan.Changed && steps.unsure == "" {
		return plan, err
	}
	plan.Unpredictable = !plan.Changed
	plan.Act = func(ctx context.Context, result *module.Result) error { return steps.carryOut(ctx, c, s, result) }
	if steps.failure != nil {
		plan.InCheckMode = func(context.Context) error { return steps.failure }
	}
	return plan, nil
}

func decideUnit(ctx context.Context, c *module.Call, s systemctl, result *module.Result) (unitSteps, error) {
	u, err := readUnit(ctx, c, s)
	if err != nil {
		return unitSteps{}, err
	}
	u.describe(c, result)
	steps, err := u.decide(c.Args)
	result.Changed = steps.verbs != nil
	return steps, err
}

func reloadAndChangeUnit(ctx context.Context, c *module.Call, s systemctl, result *module.Result) error {
	result.Changed = false
	for _, verb := range slices.Concat(module.Only(c.Args.Bool("daemon_reload"), "daemon-reload"),
		module.Only(c.Args.Bool("daemon_reexec"), "daemon-reexec")) {
		if err := c.RunAll(ctx, module.Argv(s.with(verb)...)); err != nil {
			return err
		}
	}
	steps, err := decideUnit(ctx, c, s, result)
	if err != nil {
		return err
	}
	return steps.carryOut(ctx, c, s, result)
}

func (steps unitSteps) carryOut(ctx context.Context, c *module.Call, s systemctl, result *module.Result) error {
	s = s.with(slices.Concat(module.Only(c.Args.Bool("no_block"), "--no-block"), module.Only(c.Args.Bool("force"), "--force"))...)
	if steps.unsure != "" {
		command := module.Command{Argv: s.with(steps.unsure, "--", c.Args.String("name")), Env: map[string]string{"LC_ALL": "C"}}
		out, err := c.Host.Run(ctx, command)
		if err != nil || out.Status != 0 {
			return cmp.Or(err, fmt.Errorf("systemctl exited with %d: %s", out.Status, c.LastWords(out)))
		}
		if bytes.Contains(out.Stderr, []byte("Created symlink")) || bytes.Contains(out.Stderr, []byte("Removed")) {
			result.Changed = true
		}
	}
	for _, step := range steps.verbs {
		if err := steps.run(ctx, c, s, step); err != nil {
			return err
		}
	}
	return steps.failure
}

func (steps unitSteps) run(ctx context.Context, c *module.Call, s systemctl, step unitStep) error {
	command := module.Argv(s.with(step.verb, "--", step.unit)...)
	if step.verb == "start" || step.verb == "restart" {
		return steps.before.start(ctx, c, s, command)
	}
	return c.RunAll(ctx, command)
}
