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

// serviceList has each service's fields, by its name.
type serviceList map[string]any

var (
	initScriptStatus = regexp.MustCompile(`(?m)^\s*\[ ([+-]) \]\s+(.+)$`)
	openRCStatus     = regexp.MustCompile(`(?m)^ ([^*\s]\S*)\s+\[\s*(\w+)`)
)

func (services serviceList) addInitScripts(statuses string) {
	for _, match := range initScriptStatus.FindAllStringSubmatch(statuses, -1) {
		services[match[2]] = map[string]any{"name": match[2], "state": map[string]string{"+": "running", "-": "stopped"}[match[1]],
			"source": "sysv"}
	}
}

func (services serviceList) addOpenRC(statuses, levels string) {
	for _, match := range openRCStatus.FindAllStringSubmatch(statuses, -1) {
		service := map[string]any{"name": match[1], "state": match[2], "source": "openrc", "runlevels": nil}
		for line := range strings.Lines(levels) {
			if name, in, _ := strings.Cut(line, "|"); strings.TrimSpace(name) == match[1] && strings.TrimSpace(in) != "" {
				service["runlevels"] = strings.Fields(in)
			}
		}
		services[match[1]] = service
	}
}

// addUnits has, as a unit's status, what is wrong with it; else whether it is enabled; else whether it is active.
func (services serviceList) addUnits(loaded, files, others string) {
	wrong := map[string]bool{}
	for line := range strings.Lines(loaded) {
		if f := strings.Fields(line); len(f) > 3 {
			state, status := map[bool]string{true: "running", false: "stopped"}[f[3] == "running"], f[2]
			if f[1] == "not-found" || f[1] == "masked" {
				status = f[1]
			}
			wrong[f[0]] = slices.Contains([]string{"not-found", "masked", "failed"}, status)
			services[f[0]] = map[string]any{"name": f[0], "state": state, "status": status, "source": "systemd"}
		}
	}
	states := strings.Fields(others)
	for line := range strings.Lines(files) {
		f := append(strings.Fields(line), "", "")
		if service, isLoaded := services[f[0]].(map[string]any); isLoaded && !wrong[f[0]] {
			service["status"] = f[1]
		} else if !isLoaded {
			state := "unknown"
			if !isTemplate(f[0]) && len(states) > 0 {
				state, states = states[0], states[1:]
			}
			services[f[0]] = map[string]any{"name": f[0], "state": state, "status": f[1], "source": "systemd"}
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

func planServiceFacts(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	managers, err := host.FindManagers(ctx, c.Host)
	ask := func(argv ...string) string {
		text, errAsk := c.ReadText(ctx, module.Query(argv...))
		err = cmp.Or(err, errAsk)
		return text
	}
	services := serviceList{}
	if slices.Contains(managers, "rc-service") {
		services.addOpenRC(ask("rc-status", "--servicelist", "--nocolor"), ask("rc-update", "show", "-v"))
	} else {
		services.addInitScripts(ask("service", "--status-all"))
	}
	if slices.Contains(managers, "systemd") {
		loaded := ask("systemctl", "list-units", "--type=service", "--all", "--plain", "--no-legend", "--no-pager")
		files := ask("systemctl", "list-unit-files", "--type=service", "--all", "--no-legend", "--no-pager")
		services.addUnits(loaded, files, ask(append([]string{"systemctl", "is-active", "--"}, unlistedUnits(loaded, files)...)...))
	}
	if len(services) == 0 {
		plan.Declined, plan.Msg = true, "The host has no service that this user can see."
	} else {
		plan.HostFacts = map[string]value.Value{"services": value.FromGo(map[string]any(services))}
	}
	return plan, err
}
