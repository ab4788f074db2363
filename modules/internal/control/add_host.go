package control

import (
	"context"
	"maps"
	"net"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func addHostModule() *module.Module {
	return &module.Module{
		Name:              "add_host",
		RunsOnceInAnsible: true,
		Summary:           "Adds a host to the inventory for later plays. Other arguments become its variables.",
		Args: []module.Arg{
			module.Word("name", "The host. A :port after it becomes ansible_ssh_port.").AsRequired().WithAlias("host", "hostname"),
			module.TextList("groups", "The groups to put it in.").WithAlias("group", "groupname"),
		},
		OpenArgs: true,
		Results:  []string{"add_host"},
		Offline:  true,
		Probes:   module.NoProbes,
		Plan:     planAddHost,
	}
}

func planAddHost(_ context.Context, c *module.Call) (plan module.Plan, err error) {
	if !c.Args["name"].IsKnown() || !c.Args["groups"].IsWhollyKnown() {
		return plan, value.ErrUnknown
	}
	added := module.NewHost{Name: c.Args.String("name"), Vars: maps.Clone(c.Args)}
	delete(added.Vars, "name")
	delete(added.Vars, "groups")
	name, port, _ := net.SplitHostPort(added.Name)
	if number, err := strconv.Atoi(port); err == nil {
		added.Name = name
		added.Vars["ansible_ssh_port"] = value.Int(number)
	}
	groups := strings.Join(c.Args.Strings("groups"), ",")
	added.Groups = strings.FieldsFunc(groups, func(r rune) bool { return r == ',' || r == ' ' })
	plan.AddHosts = []module.NewHost{added}
	plan.Set("add_host", value.Object(map[string]value.Value{
		"host_name": value.String(added.Name), "groups": value.Strings(added.Groups), "host_vars": value.Object(added.Vars),
	}))
	return plan, nil
}
