package system

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func serviceFactsModule() *module.Module {
	return &module.Module{
		Name:         "service_facts",
		Summary:      "Sets the fact services: for each service of systemd, OpenRC or an init script, its name, state, status and source.",
		ReturnsFacts: true,
		Plan:         planServiceFacts,
	}
}

// serviceList has each service's fields by its name, in the order in which the host lists them.
type serviceList struct{ value.MapBuilder }

// add takes the fields that follow name and state as keys and values in turn.
func (services *serviceList) add(name, state string, more ...any) {
	var fields value.MapBuilder
	fields.Set("name", value.String(name))
	fields.Set("state", value.String(state))
	for pair := range slices.Chunk(more, 2) {
		fields.Put(value.FromGo(pair[0]), value.FromGo(pair[1]))
	}
	services.Set(name, fields.Value())
}

func runningOrStopped(running bool) string {
	if running {
		return "running"
	}
	return "stopped"
}

var (
	initScriptStatus = regexp.MustCompile(`(?m)^\s*\[ ([+-]) \]\s+(.+)$`)
	openRCStatus     = regexp.MustCompile(`(?m)^ ([^*\s]\S*)\s+\[\s*(\w+)`)
)

func (services *serviceList) addInitScripts(statuses string) {
	for _, match := range initScriptStatus.FindAllStringSubmatch(statuses, -1) {
		services.add(match[2], runningOrStopped(match[1] == "+"), "source", "sysv")
	}
}

func (services *serviceList) addOpenRC(statuses, levels string) {
	runlevels := map[string]any{}
	for line := range strings.Lines(levels) {
		if name, in, _ := strings.Cut(line, "|"); strings.TrimSpace(in) != "" {
			runlevels[strings.TrimSpace(name)] = strings.Fields(in)
		}
	}
	for _, match := range openRCStatus.FindAllStringSubmatch(statuses, -1) {
		services.add(match[1], match[2], "runlevels", runlevels[match[1]], "source", "openrc")
	}
}

// addUnits has, as a unit's status, what is wrong with it; else whether it is enabled; else whether it is active.
// others has the state of each of unlistedUnits.
func (services *serviceList) addUnits(loaded, files, others string) {
	add := func(name, state, status string) { services.add(name, state, "status", status, "source", "systemd") }
	for line := range strings.Lines(loaded) {
		f := strings.Fields(line)
		if len(f) < 4 {
			continue
		}
		name, load, status := f[0], f[1], f[2]
		if load == "not-found" || load == "masked" {
			status = load
		}
		add(name, runningOrStopped(f[3] == "running"), status)
	}
	states := strings.Fields(others)
	for line := range strings.Lines(files) {
		f := append(strings.Fields(line), "", "")
		name, fileState := f[0], f[1]
		service, isLoaded := services.Get(value.String(name))
		switch {
		case slices.Contains([]string{"not-found", "masked", "failed"}, service.Field("status").AsString()):
		case isLoaded:
			add(name, service.Field("state").AsString(), fileState)
		case isTemplate(name) || len(states) == 0:
			add(name, "unknown", fileState)
		default:
			add(name, states[0], fileState)
			states = states[1:]
		}
	}
}

func isTemplate(unit string) bool { return strings.HasSuffix(unit, "@.service") }

// unlistedUnits names the unit files that are not among the loaded units, such as aliases.
func unlistedUnits(loaded, files string) (names []string) {
	for line := range strings.Lines(files) {
		name, _, _ := strings.Cut(line, " ")
		names = append(names, module.Only(!isTemplate(name) && !strings.Contains("\n"+loaded, "\n"+name+" "), name)...)
	}
	return names
}

// unitFilesBesideScripts asks the two slow questions side by side. With --type instead of the pattern, systemd would
// search its folders for the links to every other unit too.
const unitFilesBesideScripts = `{ command -v rc-service >/dev/null || LC_ALL=C service --status-all; } |
{ LC_ALL=C systemctl list-unit-files --all --no-legend --no-pager '*.service' </dev/null; printf '\0'; cat; }`

func planServiceFacts(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	managers, err := host.FindManagers(ctx, c.Host)
	ask := func(argv ...string) string {
		text, errAsk := c.ReadText(ctx, module.Query(argv...))
		err = cmp.Or(err, errAsk)
		return text
	}
	hasOpenRC, hasSystemd := slices.Contains(managers, "rc-service"), slices.Contains(managers, "systemd")
	var scripts, files string
	if hasSystemd {
		files, scripts, _ = strings.Cut(ask("eval", unitFilesBesideScripts), "\x00")
	} else if !hasOpenRC {
		scripts = ask("service", "--status-all")
	}
	var services serviceList
	if hasOpenRC {
		services.addOpenRC(ask("rc-status", "--servicelist", "--nocolor"), ask("rc-update", "show", "-v"))
	} else {
		services.addInitScripts(scripts)
	}
	if hasSystemd {
		loaded := ask("systemctl", "list-units", "--type=service", "--all", "--plain", "--no-legend", "--no-pager")
		services.addUnits(loaded, files, ask(append([]string{"systemctl", "is-active", "--"}, unlistedUnits(loaded, files)...)...))
	}
	if services.Len() == 0 {
		plan.Declined, plan.Msg = true, "The host has no service that this user can see."
	} else {
		plan.HostFacts = map[string]value.Value{"services": services.Value()}
	}
	return plan, err
}
