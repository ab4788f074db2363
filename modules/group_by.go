package modules

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/value"
)

func (builtin) GroupBy() *Module {
	return &Module{
		Name:    "group_by",
		Summary: "Puts the host in a group, for later plays and for group_vars. It is no change, since no host differs.",
		Args:    []Arg{pathArg("key", "The group. Spaces become dashes.").required()},
		Offline: true,
		Probes:  noProbes,
		Plan: func(_ context.Context, c *Call) (plan Plan, err error) {
			if !c.Args["key"].IsKnown() {
				return plan, value.ErrUnknown
			}
			plan.AddHosts = []NewHost{{Name: c.Hostname, Groups: []string{strings.ReplaceAll(c.Args.String("key"), " ", "-")}}}
			return plan, nil
		},
	}
}
