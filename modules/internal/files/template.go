package files

import (
	"context"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func jinjaArgs() []module.Arg {
	args := []module.Arg{
		module.OptionalFlag("trim_blocks", "Jinja drops the newline after a tag, unless this is false."),
		module.OptionalFlag("lstrip_blocks", "Jinja drops the space before a tag."),
		module.Text("newline_sequence", `The line end that Jinja writes: \n, \r or \r\n.`),
	}
	for _, name := range []string{"block_start", "block_end", "variable_start", "variable_end", "comment_start", "comment_end"} {
		args = append(args, module.Path(name+"_string", "Jinja's delimiter."))
	}
	return args
}

func templateModule() *module.Module {
	options := jinjaArgs()
	render := func(c *module.Call) ([]byte, error) {
		settings := map[string]string{}
		for _, option := range options {
			if c.Args.Has(option.Name) {
				settings[option.Name] = c.Args.String(option.Name)
			}
		}
		if newline, given := settings["newline_sequence"]; given {
			settings["newline_sequence"] = strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(newline)
		}
		text, err := c.Env.TemplateWith(c.Args.String("src"), settings)
		if err != nil || !c.Args.Has("output_encoding") {
			return text, err
		}
		return fileplan.Encode(string(text), c.Args.String("output_encoding"))
	}
	return &module.Module{
		Name:            "template",
		TemplateArg:     "src",
		ArgsAsVariables: map[string]string{"template_destpath": "dest"},
		Summary:         "Renders a template into a file on the host: Jinja if its name ends in .j2, else pongo2.",
		Args: slices.Concat([]module.Arg{
			module.Path("src", "The template, looked for in templates/.").AsRequired(),
			module.Path("dest", "Where it goes.").AsRequired(),
			module.Flag("force", true, "Replace a file whose content differs."),
			module.Flag("follow", false, "If dest is a link, write to the file that it points to."),
			fileplan.EncodingArg("output_encoding", "The file's character set."),
		}, options, fileplan.AttributeArgs(), fileplan.SafetyArgs()),
		Results: append(fileplan.PlacementResults(), "src"),
		NoAsync: true,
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
			how, err := templateWriting(c)
			if err != nil {
				return module.Plan{}, err
			}
			at, err := fileplan.Placement(ctx, c, c.Args.String("src"))
			if err != nil {
				return module.Plan{}, err
			}
			plan, err := fileplan.PlanPlacement(ctx, c, at, fileplan.ContentOf(data), how)
			plan.SetText("src", c.Args.String("src"))
			return plan, err
		},
	}
}

// templateWriting takes mode "preserve" for the template's own.
func templateWriting(c *module.Call) (fileplan.Writing, error) {
	how := fileplan.WritingOf(c.Args)
	if how.Mode != "preserve" {
		return how, nil
	}
	file, err := c.Env.FindTemplate(c.Args.String("src"))
	if err != nil {
		return how, err
	}
	info, err := c.Env.Files().Stat(file)
	if err == nil {
		how.Mode = fileplan.Octal(modeBits(info.Mode()))
	}
	return how, err
}
