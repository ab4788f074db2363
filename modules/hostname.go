package modules

import (
	"cmp"
	"context"
	"strings"
)

func (builtin) Hostname() *Module {
	const file = "/etc/hostname"
	return &Module{
		Name:    "hostname",
		Summary: "Sets the host's name, now and in /etc/hostname. It leaves /etc/hosts alone.",
		Args:    []Arg{word("name", "The name.").required()},
		Probes:  func(*Call) []Probe { return append(editProbes(file), Query("uname", "-n")) },
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			name := c.Args.String("name")
			current, err := c.read(ctx, Query("uname", "-n"))
			err = cmp.Or(err, c.planEdit(ctx, &plan, file, true, writing{}, func(text string) string {
				return setEntry(text, name, func(string) bool { return true }, func(line string) bool { return line == name })
			}))
			if strings.TrimSpace(current) != name {
				plan = c.running(plan, []Command{argv("hostname", name)})
			}
			return plan, err
		},
	}
}
