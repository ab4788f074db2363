package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func setFactModule() *module.Module {
	return &module.Module{
		Name:          "set_fact",
		Summary:       "Sets variables of the host for the rest of the run. Each argument is one variable.",
		Args:          []module.Arg{module.Flag("cacheable", false, "Put them in ansible_facts too. With fact_caching, they outlast the run.")},
		OpenArgs:      true,
		Offline:       true,
		SetsVariables: true,
		Results:       []string{"ansible_facts"},
		Probes:        module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Facts = maps.Clone(c.Args)
			delete(plan.Facts, "cacheable")
			for name, v := range plan.Facts {
				if slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(v.AsString())) {
					plan.Facts[name] = python.AsFormerBool(v)
				}
			}
			if len(plan.Facts) == 0 {
				return plan, errors.New("no key/value pairs provided, at least one is required for this action to succeed")
			}
			if c.Args.Bool("cacheable") {
				plan.HostFacts = plan.Facts
			}
			plan.Set("ansible_facts", value.Object(plan.Facts))
			return plan, nil
		},
	}
}
