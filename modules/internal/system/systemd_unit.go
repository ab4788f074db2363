package system

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// unit is what systemctl says of one. It has no properties if systemd does not run.
type unit struct {
	properties value.Value
	// fileState is what is-enabled prints, and complaint is the standard error of show.
	fileState, complaint string
	// hasFile says that the task names the unit by the path of a file that exists.
	hasFile bool
}

var (
	unitProperty = regexp.MustCompile(`^([A-Z]\w*)=(.*)`)
	unitFile     = regexp.MustCompile(`^/.*\.(service|socket|timer|path|target|mount|automount|swap|slice)$`)
)

// unitName is the name that systemd knows the unit by. Only the verb enable takes the path of a unit's file.
func unitName(a module.Args) string {
	name := a.String("name")
	if unitFile.MatchString(name) {
		return path.Base(name)
	}
	return name
}

func readUnit(ctx context.Context, c *module.Call, s systemctl) (unit, error) {
	u := unit{properties: value.Object(nil)}
	if !c.Args.Has("name") {
		return u, nil
	}
	shown, err := c.Host.Look(ctx, s.probe("show", c.Args))
	if err != nil || shown.Status == 127 {
		return u, cmp.Or(err, module.Missingf("the host has no systemctl"))
	}
	u.properties = parseProperties(string(shown.Output))
	u.complaint = strings.TrimSpace(string(shown.Errors))
	if !asksOfFile(c.Args) && !u.is("LoadState", "") {
		return u, nil
	}
	fileState, err := c.ReadText(ctx, s.probe("is-enabled", c.Args))
	u.fileState = strings.TrimSpace(fileState)
	if err != nil || !unitFile.MatchString(c.Args.String("name")) {
		return u, err
	}
	file, err := fileplan.Locate(ctx, c, c.Args.String("name"), true)
	u.hasFile = file.IsRegular()
	return u, err
}

// parseProperties keeps systemd's order. A line that starts no property continues the one before it.
func parseProperties(shown string) value.Value {
	var properties value.MapBuilder
	var key, text string
	for line := range strings.Lines(shown) {
		if match := unitProperty.FindStringSubmatch(line); match != nil {
			key, text = match[1], strings.TrimSpace(match[2])
		} else {
			text += "\n" + strings.TrimRight(line, "\n")
		}
		if key != "" {
			properties.Set(key, value.String(text))
		}
	}
	return properties.Value()
}

func (u unit) property(name string) string { return u.properties.Field(name).AsString() }

func (u unit) is(property string, values ...string) bool {
	return slices.Contains(values, u.property(property))
}

func (u unit) isInChroot() bool { return strings.Contains(u.complaint, "ignoring") }

// isActive counts a unit that is shutting down as active only if it should be stopped, so that the task waits for it.
func (u unit) isActive(wantedState string) bool {
	return u.is("ActiveState", "active", "activating", "reloading") || wantedState == "stopped" && u.is("ActiveState", "deactivating")
}

func (u unit) isMissing(a module.Args) bool {
	switch {
	case u.hasFile && a.Bool("enabled"):
		return false
	case u.is("LoadState", ""):
		return u.fileState == "" || u.fileState == "not-found"
	}
	return u.is("LoadState", "not-found") && !u.isActive(a.String("state"))
}

func (u unit) describe(c *module.Call, result *module.Result) {
	describeService(c, result)
	result.Set("status", u.properties)
	if u.isInChroot() && c.Args.Has("state") {
		result.Warnings = []string{"systemd does not run in a chroot, so no service is started or stopped on " + c.Hostname}
	}
}

type unitStep struct{ verb, unit string }

// unitSteps is what systemctl has to do for a unit.
type unitSteps struct {
	before unit
	verbs  []unitStep
	// unsure is a verb for a unit that only enables others, which may or may not be as they should.
	unsure string
	// failure ends the task after the verbs.
	failure error
}

func (steps *unitSteps) add(verb, unit string) {
	steps.verbs = append(steps.verbs, unitStep{verb, unit})
}

func (u unit) decide(a module.Args) (steps unitSteps, err error) {
	steps.before = u
	state := a.String("state")
	if u.is("ActiveState", "") && state != "" && !u.isInChroot() {
		return steps, fmt.Errorf("systemctl: %s", u.complaint)
	}
	if !u.is("LoadError", "") && !u.is("LoadState", "not-found", "masked") {
		return steps, fmt.Errorf("systemd cannot load %s: %s", a.String("name"), u.property("LoadError"))
	}
	fileState := u.decideMask(a, &steps)
	if u.isMissing(a) && (a.Has("enabled") || a.Has("state")) {
		if steps.verbs == nil {
			return steps, noSuchService(a)
		}
		// Ansible masks such a unit before it fails, and playbooks rely on that.
		steps.failure = noSuchService(a)
		return steps, nil
	}
	if a.Has("enabled") {
		u.decideEnabled(a, fileState, &steps)
	}
	if verb := serviceVerb(state, u.isActive(state)); verb != "" && !u.isInChroot() {
		steps.add(verb, unitName(a))
	}
	return steps, nil
}

// decideMask returns the state of the unit's file afterwards.
func (u unit) decideMask(a module.Args, steps *unitSteps) string {
	switch {
	case !a.Has("masked") || a.Bool("masked") == (u.fileState == "masked"):
		return u.fileState
	case a.Bool("masked"):
		steps.add("mask", unitName(a))
		return "masked"
	}
	steps.add("unmask", unitName(a))
	// The mask has hidden the state. Assume the one that makes enable or disable run.
	if a.Bool("enabled") {
		return "disabled"
	}
	return "enabled"
}

func (u unit) decideEnabled(a module.Args, fileState string, steps *unitSteps) {
	verb, name := "disable", unitName(a)
	if a.Bool("enabled") {
		verb, name = "enable", a.String("name")
	}
	if fileState == "alias" { // systemctl enables a unit only by its own name.
		name = cmp.Or(u.property("Id"), name)
		fileState = cmp.Or(u.property("UnitFileState"), "enabled")
	}
	switch {
	case slices.Contains([]string{"static", "generated", "transient"}, fileState):
	case fileState == "indirect":
		steps.unsure = verb
	case a.Bool("enabled") != (fileState == "enabled"):
		steps.add(verb, name)
	}
}
