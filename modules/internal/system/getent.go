package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func getentModule() *module.Module {
	return &module.Module{
		Name:    "getent",
		Summary: "Sets the fact getent_DATABASE: for each entry's first field, a list of its other fields.",
		Args: []module.Arg{
			module.Word("database", "The database, such as passwd, group or hosts.").AsRequired(),
			module.Line("key", "The one entry to look up."),
			module.Word("service", "The only source to ask, such as files."),
			module.Text("split", "What stands between fields; by default a colon for accounts, and otherwise white space."),
			module.Flag("fail_key", true, "Fail if there is no such entry. Otherwise it is null."),
		},
		ReturnsFacts: true,
		Probes:       func(c *module.Call) []module.Probe { return []module.Probe{getentProbe(c.Args)} },
		Plan:         planGetent,
	}
}

func getentProbe(a module.Args) module.Probe {
	return module.Query(slices.Concat([]string{"getent"}, option(a, "service", "-s", ""), []string{a.String("database")},
		module.Only(strings.HasPrefix(a.String("key"), "-"), "--"), module.Only(a.Has("key"), a.String("key")))...)
}

// parseEntries keeps the database's order. A first field that comes more than once gets a list of lists.
func parseEntries(text, separator string) *value.MapBuilder {
	var entries value.MapBuilder
	rows := map[string][]value.Value{}
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		if separator != "" {
			fields = strings.Split(strings.TrimSuffix(line, "\n"), separator)
		}
		if len(fields) == 0 {
			continue
		}
		key := fields[0]
		rows[key] = append(rows[key], value.Strings(fields[1:]))
		if len(rows[key]) == 1 {
			entries.Set(key, rows[key][0])
		} else {
			entries.Set(key, value.List(slices.Clone(rows[key])...))
		}
	}
	return &entries
}

func planGetent(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	const noSuchKey, cannotList = 2, 3
	database, separator := c.Args.String("database"), c.Args.String("split")
	if slices.Contains([]string{"passwd", "shadow", "group", "gshadow"}, database) {
		separator = cmp.Or(separator, ":")
	}
	found, err := c.Host.Look(ctx, getentProbe(c.Args))
	entries := parseEntries(string(found.Output), separator)
	switch {
	case err != nil || found.Status == 0:
	case found.Status == noSuchKey:
		plan.Msg = "One or more supplied key could not be found in the database."
		if c.Args.Bool("fail_key") {
			return plan, module.Missing(plan.Msg)
		}
		entries.Set(c.Args.String("key"), value.Null())
	case found.Status == cannotList:
		return plan, errors.New("the database " + database + " cannot be listed. Give key")
	default:
		first, _, _ := strings.Cut(string(found.Errors), "\n")
		return plan, fmt.Errorf("getent exited with %d: %s", found.Status, first)
	}
	plan.HostFacts = map[string]value.Value{"getent_" + database: entries.Value()}
	return plan, err
}
