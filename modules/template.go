package modules

import (
	"context"
	"slices"
)

func (builtin) Template() *Module {
	render := func(c *Call) ([]byte, error) { return c.Env.Template(c.Args.String("src")) }
	return &Module{
		Name:    "template",
		Summary: "Renders a template into a file on the host: Jinja if its name ends in .j2, else pongo2.",
		Args: slices.Concat([]Arg{
			pathArg("src", "The template, looked for in templates/.").required(),
			pathArg("dest", "Where it goes.").required(),
			flag("force", true, "Replace a file whose content differs."),
			flag("follow", false, "If dest is a link, write to the file that it points to."),
		}, attributeArgs(), safetyArgs()),
		Results: placementResults(),
		Check: func(c *Call) (err error) {
			if c.Host == nil {
				_, err = render(c)
			}
			return err
		},
		Probes: func(c *Call) []Probe { return contentProbes(c.Args.String("dest")) },
		Plan: func(ctx context.Context, c *Call) (Plan, error) {
			data, err := render(c)
			if err != nil {
				return Plan{}, err
			}
			return c.planPlacement(ctx, c.Args.String("src"), contentOf(data), c.Args.writing())
		},
	}
}
