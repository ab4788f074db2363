package files

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func templateModule() *module.Module {
	render := func(c *module.Call) ([]byte, error) { return c.Env.Template(c.Args.String("src")) }
	return &module.Module{
		Name:    "template",
		Summary: "Renders a template into a file on the host: Jinja if its name ends in .j2, else pongo2.",
		Args: slices.Concat([]module.Arg{
			module.Path("src", "The template, looked for in templates/.").AsRequired(),
			module.Path("dest", "Where it goes.").AsRequired(),
			module.Flag("force", true, "Replace a file whose content differs."),
			module.Flag("follow", false, "If dest is a link, write to the file that it points to."),
		}, fileplan.AttributeArgs(), fileplan.SafetyArgs()),
		Results: fileplan.PlacementResults(),
		Check: func(c *module.Call) (err error) {
			if c.Host == nil {
				_, err = render(c)
			}
			return err
		},
		Probes: func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			data, err := render(c)
			if err != nil {
				return module.Plan{}, err
			}
			return fileplan.PlanPlacement(ctx, c, c.Args.String("src"), fileplan.ContentOf(data), fileplan.WritingOf(c.Args))
		},
	}
}
