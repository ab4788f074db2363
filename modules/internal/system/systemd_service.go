package system

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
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
		Plan:    func(ctx context.Context, c *module.Call) (module.Plan, error) { return planUnit(ctx, c, true) },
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

func (s systemctl) probes(name string) []module.Probe {
	return []module.Probe{module.Query(s.with("show", "--", name)...), module.Query(s.with("is-enabled", "--", name)...)}
}

func unitProbes(c *module.Call) []module.Probe {
	if !c.Args.Has("name") || c.Args.String("scope") != "system" {
		return []module.Probe{}
	}
	return systemctl{"systemctl"}.probes(c.Args.String("name"))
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

// unit has no properties if systemd does not run. fileState is what is-enabled says, and complaint what show does.
type unit struct {
	properties           map[string]string
	fileState, complaint string
}

var unitProperty = regexp.MustCompile(`^[A-Z]\w*=`)

func readUnit(ctx context.Context, c *module.Call, s systemctl) (u unit, err error) {
	u.properties = map[string]string{}
	if !c.Args.Has("name") {
		return u, nil
	}
	probes := s.probes(c.Args.String("name"))
	shown, errShow := c.Host.Look(ctx, probes[0])
	u.fileState, err = c.ReadText(ctx, probes[1])
	u.fileState, u.complaint = strings.TrimSpace(u.fileState), string(bytes.TrimSpace(shown.Errors))
	var key string
	for line := range strings.Lines(string(shown.Output)) {
		if start := unitProperty.FindString(line); start != "" {
			key = start[:len(start)-1]
			u.properties[key] = strings.TrimSpace(line[len(start):])
		} else if key != "" {
			u.properties[key] += "\n" + strings.TrimRight(line, "\n")
		}
	}
	if shown.Status == 127 {
		err = module.Missing("the host has no systemctl")
	}
	return u, cmp.Or(errShow, err)
}

func (u unit) is(property string, values ...string) bool {
	return slices.Contains(values, u.properties[property])
}

func (u unit) isInChroot() bool { return strings.Contains(u.complaint, "ignoring") }

// unitSteps is the verbs that a unit needs, each with the name to use.
type unitSteps struct {
	verbs [][2]string
	// unsure is a verb for a unit that only enables others, which may or may not be as they should.
	unsure string
}

// decide is strict where Ansible is: a unit must exist even to be stopped.
func (u unit) decide(c *module.Call, strict bool) (steps unitSteps, err error) {
	a, name, state, fileState := c.Args, c.Args.String("name"), c.Args.String("state"), u.fileState
	active := u.is("ActiveState", "active", "activating", "reloading") || state == "stopped" && u.is("ActiveState", "deactivating")
	missing := u.is("LoadState", "not-found") && !active || u.is("LoadState", "") && (fileState == "" || fileState == "not-found")
	needed := a.Bool("enabled") || serviceVerb(state, false) != "" || strict && (a.Has("enabled") || a.Has("state"))
	switch {
	case u.is("ActiveState", "") && state != "" && !u.isInChroot():
		return steps, fmt.Errorf("systemctl: %s", u.complaint)
	case missing && needed:
		return steps, noSuchService(c)
	case strict && !u.is("LoadError", "") && !u.is("LoadState", "not-found", "masked"):
		return steps, fmt.Errorf("systemd cannot load %s: %s", name, u.properties["LoadError"])
	case a.Bool("masked") && fileState != "masked":
		steps.verbs, fileState = append(steps.verbs, [2]string{"mask", name}), "masked"
	case a.Has("masked") && !a.Bool("masked") && fileState == "masked":
		steps.verbs, fileState = append(steps.verbs, [2]string{"unmask", name}),
			map[bool]string{true: "disabled", false: "enabled"}[a.Bool("enabled")]
	}
	file, verb := name, map[bool]string{true: "enable", false: "disable"}[a.Bool("enabled")]
	if fileState == "alias" { // systemctl enables a unit only by its own name.
		file, fileState = cmp.Or(u.properties["Id"], name), cmp.Or(u.properties["UnitFileState"], "enabled")
	}
	switch {
	case !a.Has("enabled") || slices.Contains([]string{"static", "generated", "transient"}, fileState):
	case fileState == "indirect":
		steps.unsure = strings.Join(module.Only(strict, verb), "")
	case a.Bool("enabled") != (fileState == "enabled"):
		steps.verbs = append(steps.verbs, [2]string{verb, file})
	}
	if verb := serviceVerb(state, active); verb != "" && !u.isInChroot() {
		steps.verbs = append(steps.verbs, [2]string{verb, name})
	}
	return steps, nil
}

func (u unit) describe(c *module.Call, result *module.Result) {
	describeService(c, result)
	status := map[string]value.Value{}
	for key, text := range u.properties {
		status[key] = value.String(text)
	}
	if result.Set("status", value.Object(status)); u.isInChroot() && c.Args.Has("state") {
		result.Warnings = []string{"systemd does not run in a chroot, so no service is started or stopped on " + c.Hostname}
	}
}

func planUnit(ctx context.Context, c *module.Call, strict bool) (plan module.Plan, err error) {
	s, err := systemctlFor(ctx, c)
	decide := func(ctx context.Context, result *module.Result) (unitSteps, error) {
		u, errRead := readUnit(ctx, c, s)
		steps, err := u.decide(c, strict)
		u.describe(c, result)
		result.Changed = steps.verbs != nil
		return steps, cmp.Or(errRead, err)
	}
	steps, errDecide := decide(ctx, &plan.Result)
	if err != nil || errDecide != nil && !reloadsSystemd(c.Args) || !plan.Changed && steps.unsure == "" && !reloadsSystemd(c.Args) {
		return plan, cmp.Or(err, errDecide)
	}
	// A unit that systemd does not know yet, or cannot load, may be there after the reload.
	plan.Changed = plan.Changed || errors.Is(errDecide, fs.ErrNotExist)
	plan.Unpredictable = !plan.Changed && (steps.unsure != "" || errDecide != nil)
	plan.Act = func(ctx context.Context, result *module.Result) (err error) {
		if reloadsSystemd(c.Args) {
			result.Changed = false
			if err = reloadSystemd(ctx, c, s); err == nil {
				steps, err = decide(ctx, result)
			}
		}
		if err != nil {
			return err
		}
		return steps.carryOut(ctx, c, s.with(slices.Concat(module.Only(c.Args.Bool("no_block"), "--no-block"),
			module.Only(c.Args.Bool("force"), "--force"))...), result)
	}
	return plan, nil
}

func reloadSystemd(ctx context.Context, c *module.Call, s systemctl) (err error) {
	for _, verb := range []string{"reload", "reexec"} {
		if err == nil && c.Args.Bool("daemon_"+verb) {
			err = c.RunAll(ctx, module.Argv(s.with("daemon-"+verb)...))
		}
	}
	return err
}

func (steps unitSteps) carryOut(ctx context.Context, c *module.Call, s systemctl, result *module.Result) error {
	if steps.unsure != "" {
		out, err := c.Host.Run(ctx, module.Command{Argv: s.with(steps.unsure, "--", c.Args.String("name")),
			Env: map[string]string{"LC_ALL": "C"}})
		if err != nil || out.Status != 0 {
			return cmp.Or(err, fmt.Errorf("systemctl exited with %d: %s", out.Status, c.LastWords(out)))
		}
		result.Changed = result.Changed || bytes.Contains(out.Stderr, []byte("Created symlink")) ||
			bytes.Contains(out.Stderr, []byte("Removed"))
	}
	for _, step := range steps.verbs {
		if err := c.RunAll(ctx, module.Argv(s.with(step[0], "--", step[1])...)); err != nil {
			return err
		}
	}
	return nil
}
