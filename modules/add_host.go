package modules

import (
	"context"
	"maps"
	"net"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

func (builtin) AddHost() *Module {
	return &Module{
		Name:    "add_host",
		Summary: "Adds a host to the inventory for later plays. Other arguments become its variables.",
		Args: []Arg{
			word("name", "The host, with an optional :port.").required().alias("host", "hostname"),
			list("groups", "The groups to put it in.").alias("group"),
		},
		OpenArgs: true,
		Offline:  true,
		Probes:   noProbes,
		Plan: func(_ context.Context, c *Call) (plan Plan, err error) {
			if !c.Args["name"].IsKnown() || c.Args.Has("groups") && !c.Args["groups"].IsWhollyKnown() {
				return plan, value.ErrUnknown
			}
			added := NewHost{Name: c.Args.String("name"), Vars: maps.Clone(c.Args)}
			delete(added.Vars, "name")
			delete(added.Vars, "groups")
			if name, port, err := net.SplitHostPort(added.Name); err == nil {
				added.Name = name
				added.Vars["ansible_port"] = cty.StringVal(port)
			}
			added.Groups = strings.FieldsFunc(strings.Join(c.Args.Strings("groups"), ","),
				func(r rune) bool { return r == ',' || r == ' ' })
			plan.AddHosts = []NewHost{added}
			return plan, nil
		},
	}
}
