package modules

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

func (builtin) Cron() *Module {
	return &Module{
		Name:    "cron",
		Summary: `Keeps a job in a crontab, under Ansible's comment "#Ansible: NAME", so that its jobs are found.`,
		Args: []Arg{
			line("name", "Identifies the job.").required(),
			line("job", "The command. cron reads a bare % as a new line."),
			choice("state", "Whether it should be there.", "present", "absent"),
			word("minute", "When it runs.").or("*"),
			word("hour", "When it runs.").or("*"),
			word("day", "When it runs.").or("*"),
			word("month", "When it runs.").or("*"),
			word("weekday", "When it runs.").or("*"),
			choice("special_time", "Instead of those five.", "reboot", "yearly", "annually", "monthly",
				"weekly", "daily", "hourly").noDefault(),
			word("user", "Whose crontab; by default the task's user's."),
			pathArg("cron_file", "A file in /etc/cron.d, or a full path, to use instead of a crontab."),
			flag("disabled", false, "Comment the job out."),
		},
		Check: func(c *Call) error {
			if c.Args.String("state") == "present" && (!c.Args.Has("job") || c.Args.Has("cron_file") && !c.Args.Has("user")) {
				return errors.New("job is required, and with cron_file so is user")
			}
			return nil
		},
		Plan: planCron,
	}
}

func editCron(a Args, text string) string {
	fields := []string{a.String("minute"), a.String("hour"), a.String("day"), a.String("month"), a.String("weekday")}
	if a.Has("special_time") {
		fields = []string{"@" + a.String("special_time")}
	}
	marker := "#Ansible: " + a.String("name")
	lines := slices.Collect(strings.Lines(text))
	at := findLine(lines, true, func(line string) bool { return line == marker })
	if at < 0 {
		at = len(lines)
	}
	lines = slices.Delete(lines, at, min(at+2, len(lines)))
	if a.String("state") == "present" {
		job := strings.Join(slices.Concat(fields, only(a.Has("cron_file"), a.String("user")), []string{a.String("job")}), " ")
		lines = insertLines(lines, at, marker+"\n"+strings.Join(only(a.Bool("disabled"), "#"), "")+job+"\n")
	}
	return strings.Join(lines, "")
}

func planCron(ctx context.Context, c *Call) (plan Plan, err error) {
	if file := c.Args.String("cron_file"); file != "" {
		if !path.IsAbs(file) {
			file = "/etc/cron.d/" + file
		}
		err = c.planEdit(ctx, &plan, file, true, writing{}, func(text string) string { return editCron(c.Args, text) })
		return plan, err
	}
	crontab := slices.Concat([]string{"crontab"}, only(c.Args.Has("user"), "-u", c.Args.String("user")))
	found, err := c.Host.Look(ctx, Query(slices.Concat(crontab, []string{"-l"})...))
	// Any other failure must not be taken for an empty crontab, which would then replace the real one.
	if said := string(found.Errors); err != nil ||
		found.Status != 0 && !strings.Contains(said, "no crontab") && !strings.Contains(said, "can't open") {
		return plan, cmp.Or(err, missingf("cannot read the crontab: %s", said))
	}
	before := string(found.Output)
	after := editCron(c.Args, before)
	if after == before {
		return plan, nil
	}
	plan.Diffs = []Diff{{Name: "crontab", Before: before, After: after}}
	return c.running(plan, []Command{{Argv: append(crontab, "-"), Stdin: []byte(after)}}), nil
}
