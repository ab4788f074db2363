package system

import (
	"context"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func setupModule() *module.Module {
	subset := module.CommaList("gather_subset", `Which facts: all, min, hardware, network, virtual or a fact's name; after "!", which not.`).
		WithCheck(func(v value.Value) error { _, err := host.Subsets(v.Texts()); return err })
	subset.Default = value.Strings([]string{"all"})
	return &module.Module{
		Name:    "setup",
		Aliases: []string{"gather_facts"},
		Summary: "Gathers facts now, in place of those that were gathered before.",
		Args: []module.Arg{
			subset,
			module.CommaList("filter", "Names or globs of the only facts to gather."),
			module.Path("fact_path", "The folder of the host's own .fact files; by default /etc/ansible/facts.d.").OrEmpty(),
			module.Duration("gather_timeout", "How long a mounted file system may take to tell its size; by default 10 seconds."),
			module.Ignored("parallel", "all facts are gathered in one round trip."),
		},
		ReturnsFacts: true,
		GathersFacts: true,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			subsets, _ := host.Subsets(c.Args.Strings("gather_subset"))
			filters := c.Args.Strings("filter")
			plan.HostFacts, err = gatherFacts(ctx, c, subsets, filters)
			if err == nil && len(filters) == 0 {
				plan.HostFacts["gather_subset"], plan.HostFacts["module_setup"] = c.Args["gather_subset"], value.Bool(true)
			}
			return plan, err
		},
	}
}

func gatherFacts(ctx context.Context, c *module.Call, subsets map[string]bool, filters []string) (map[string]value.Value, error) {
	facts := host.Facts{LocalFolder: c.Args.String("fact_path"), Timeout: c.Args.Duration("gather_timeout"), Environment: c.Host.Environment()}
	if python, err := c.Env.Variable("ansible_python_interpreter"); err == nil {
		facts.Python = python.AsString()
	}
	return facts.Select(host.AskAfresh(ctx, c.Host), subsets, filters)
}
