package files

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value/schema"
)

func iniFileModule() *module.Module {
	optional := func(t schema.Type) schema.Attribute { return schema.Attribute{Type: t, Optional: true} }
	condition := schema.Type{Kind: schema.ObjectKind, Attributes: map[string]schema.Attribute{
		"option": {Type: schema.String()}, "value": optional(schema.String()), "values": optional(schema.ListOf(schema.String())),
	}}
	return &module.Module{
		Name:    "ini_file",
		Aliases: []string{"community.general.ini_file"},
		Summary: "Sets or removes an option, or a section, in an INI file. Comments and the other lines stay as they are.",
		Args: append([]module.Arg{
			module.Path("path", "The file.").AsRequired().WithAlias("dest"),
			module.Line("section", "The section; without it, the lines before the first one."),
			{Name: "section_has_values", Type: schema.ListOf(condition),
				Doc: "Of several sections with that name, take the first that has each option, with its value or one of its values."},
			module.Line("option", "The option. Without it, the task is about the whole section."),
			module.Text("value", "Its value."),
			module.TextList("values", "Its values, each on a line of its own."),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Flag("exclusive", true, "With false, the option's lines with other values are left alone."),
			module.Flag("no_extra_spaces", false, "Write option=value."),
			module.Flag("ignore_spaces", false, "Leave a line alone that differs only in the spaces around the = sign."),
			module.Flag("allow_no_value", false, "Write an option that has no value without the = sign."),
			module.Flag("modify_inactive_option", true, "Take over a line on which the option is commented out."),
			module.Flag("create", true, "Make the file, and its folder, if it is missing."),
			module.Flag("follow", false, "If path is a link, write to the file that it points to, instead of replacing it."),
			module.Flag("backup", false, "Keep the old file beside it, under a name with the time."),
		}, fileplan.AttributeArgs()...),
		Results: fileplan.PathResults("path", "backup_file"),
		Check: func(c *module.Call) error {
			if a := c.Args; a.String("state") == "present" && !a.Bool("allow_no_value") && !a.Has("value") && a["values"].Len() == 0 {
				return errors.New("give value or values, or set allow_no_value")
			}
			return c.Args.AtMostOne("value", "values")
		},
		Probes: editProbes,
		Plan:   planINI,
	}
}

func planINI(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	how := fileplan.WritingOf(c.Args)
	how.ReplaceLink = !c.Args.Bool("follow")
	// As in Ansible, the result describes a link itself, also with follow.
	at, err := fileplan.Locate(ctx, c, c.Args.String("path"), false)
	if err != nil {
		return plan, err
	}
	plan.SetText("path", c.Args.String("path"))
	edit := func(text string) (edited string, _ error) {
		edited, plan.Msg = newINIEdit(c.Args).apply(text)
		return edited, nil
	}
	if err := fileplan.PlanEdit(ctx, c, &plan, c.Args.String("path"), c.Args.Bool("create"), how, keepingCRLF(c.Args, edit)); err != nil {
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, at)
	return plan, err
}
