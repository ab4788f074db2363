package system

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func cronModule() *module.Module {
	return &module.Module{
		Name:    "cron",
		Summary: `Keeps a job in a crontab, under Ansible's comment "#Ansible: NAME", so that its jobs are found.`,
		Args: []module.Arg{
			module.Line("name", "Identifies the job.").AsRequired(),
			module.Line("job", "The command. cron reads a bare % as a new line."),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Word("minute", "When it runs.").WithDefault("*"),
			module.Word("hour", "When it runs.").WithDefault("*"),
			module.Word("day", "When it runs.").WithDefault("*"),
			module.Word("month", "When it runs.").WithDefault("*"),
			module.Word("weekday", "When it runs.").WithDefault("*"),
			module.Choice("special_time", "Instead of those five.", "reboot", "yearly", "annually", "monthly",
				"weekly", "daily", "hourly").WithoutDefault(),
			module.Word("user", "Whose crontab; by default the task's user's."),
			module.Path("cron_file", "A file in /etc/cron.d, or a full path, to use instead of a crontab."),
			module.Flag("disabled", false, "Comment the job out."),
		},
		Check: func(c *module.Call) error {
			if c.Args.String("state") == "present" && (!c.Args.Has("job") || c.Args.Has("cron_file") && !c.Args.Has("user")) {
				return errors.New("job is required, and with cron_file so is user")
			}
			return nil
		},
		Plan: planCron,
	}
}

func editCron(a module.Args, text string) string {
	fields := []string{a.String("minute"), a.String("hour"), a.String("day"), a.String("month"), a.String("weekday")}
	if a.Has("special_time") {
		fields = []string{"@" + a.String("special_time")}
	}
	marker := "#Ansible: " + a.String("name")
	lines := slices.Collect(strings.Lines(text))
	at := fileplan.FindLine(lines, true, func(line string) bool { return line == marker })
	if at < 0 {
		at = len(lines)
	}
	lines = slices.Delete(lines, at, min(at+2, len(lines)))
	if a.String("state") == "present" {
		job := strings.Join(slices.Concat(fields, module.Only(a.Has("cron_file"), a.String("user")), []string{a.String("job")}), " ")
		lines = fileplan.InsertLines(lines, at, marker+"\n"+strings.Join(module.Only(a.Bool("disabled"), "#"), "")+job+"\n")
	}
	return strings.Join(lines, "")
}

func planCron(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	if file := c.Args.String("cron_file"); file != "" {
		if !path.IsAbs(file) {
			file = "/etc/cron.d/" + file
		}
		err = fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{}, func(text string) string { return editCron(c.Args, text) })
		return plan, err
	}
	crontab := slices.Concat([]string{"crontab"}, module.Only(c.Args.Has("user"), "-u", c.Args.String("user")))
	found, err := c.Host.Look(ctx, module.Query(slices.Concat(crontab, []string{"-l"})...))
	// Any other failure must not be taken for an empty crontab, which would then replace the real one.
	if said := string(found.Errors); err != nil ||
		found.Status != 0 && !strings.Contains(said, "no crontab") && !strings.Contains(said, "can't open") {
		return plan, cmp.Or(err, module.Missingf("cannot read the crontab: %s", said))
	}
	before := string(found.Output)
	after := editCron(c.Args, before)
	if after == before {
		return plan, nil
	}
	plan.Diffs = []module.Diff{{Name: "crontab", Before: before, After: after}}
	return c.Running(plan, []module.Command{{Argv: append(crontab, "-"), Stdin: []byte(after)}}), nil
}
