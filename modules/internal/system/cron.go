package system

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

const cronMarker = "#Ansible: "

func cronModule() *module.Module {
	return &module.Module{
		Name:    "cron",
		Summary: `Keeps a job in a crontab, under Ansible's comment "#Ansible: NAME", so that its jobs are found.`,
		Args: []module.Arg{
			module.Line("name", "Identifies the job.").AsRequired(),
			module.Text("job", "The command. cron reads a bare % as a new line.").WithAlias("value"),
			module.Choice("state", "Whether it should be there.", "present", "absent"),
			module.Word("minute", "When it runs.").WithDefault("*"),
			module.Word("hour", "When it runs.").WithDefault("*"),
			module.Word("day", "When it runs.").WithDefault("*").WithAlias("dom"),
			module.Word("month", "When it runs.").WithDefault("*"),
			module.Word("weekday", "When it runs.").WithDefault("*").WithAlias("dow"),
			module.Choice("special_time", "Instead of those five.", "reboot", "yearly", "annually", "monthly", "weekly", "daily", "hourly").
				WithoutDefault(),
			module.Word("user", "Whose crontab; by default the task's user's.").OrEmpty(),
			module.Path("cron_file", "A file in /etc/cron.d, or a full path, to use instead of a crontab. It goes with its last job."),
			module.Flag("disabled", false, "Comment the job out."),
			module.Flag("env", false, "name and job are a variable and its value."),
			module.Word("insertafter", "With env, the variable that a new one goes after; by default it goes first."),
			module.Word("insertbefore", "With env, the variable that a new one goes before."),
			module.Flag("backup", false, "Keep the old crontab in a file in /tmp."),
		},
		Results: []string{"jobs", "envs", "cron_file", "backup_file"},
		Check:   checkCron,
		Plan:    planCron,
	}
}

func cronSchedule(a module.Args) string {
	return strings.Join([]string{a.String("minute"), a.String("hour"), a.String("day"), a.String("month"), a.String("weekday")}, " ")
}

func cronJob(a module.Args) string { return strings.Trim(a.String("job"), "\r\n") }

func checkCron(c *module.Call) error {
	switch a := c.Args; {
	case a.String("state") == "present" && (!a.Has("job") || a.Has("cron_file") && !a.Has("user")):
		return errors.New("job is required, and with cron_file so is user")
	case strings.ContainsAny(cronJob(a), "\r\n"):
		return errors.New("job must be a single line")
	case a.Has("special_time") && cronSchedule(a) != "* * * * *":
		return errors.New("special_time cannot go with minute, hour, day, month or weekday")
	case a.Bool("env") && strings.ContainsAny(a.String("name"), " ="):
		return errors.New("the name of a variable cannot hold a space or =")
	case !a.Bool("env") && (a.Has("insertafter") || a.Has("insertbefore")):
		return errors.New("insertafter and insertbefore go with env")
	}
	return c.Args.AtMostOne("insertafter", "insertbefore")
}

func editCronJob(a module.Args, lines []string) []string {
	schedule := cronSchedule(a)
	if a.Has("special_time") {
		schedule = "@" + a.String("special_time")
	}
	job := strings.Join(slices.Concat([]string{schedule}, module.Only(a.Has("cron_file"), a.String("user")), []string{cronJob(a)}), " ")
	if a.Bool("disabled") {
		job = "#" + job
	}
	marker, present := cronMarker+a.String("name"), a.String("state") == "present"
	entry := module.Only(present, marker, job)
	if at := slices.Index(lines, marker); at >= 0 {
		return slices.Replace(lines, at, min(at+2, len(lines)), entry...)
	}
	if at := slices.Index(lines, job); present && at >= 0 && (at == 0 || !strings.HasPrefix(lines[at-1], cronMarker)) {
		return slices.Insert(lines, at, marker) // The same job, written by hand, is taken over, or it would run twice.
	}
	return append(lines, entry...)
}

func editCronVariable(a module.Args, lines []string) ([]string, error) {
	sets := func(name string) func(string) bool {
		return func(line string) bool { return strings.HasPrefix(line, name+"=") }
	}
	name := a.String("name")
	if a.String("state") == "absent" {
		return slices.DeleteFunc(lines, sets(name)), nil
	}
	entry := name + `="` + cronJob(a) + `"`
	if at := slices.IndexFunc(lines, sets(name)); at >= 0 {
		return slices.Replace(lines, at, at+1, entry), nil
	}
	anchor := cmp.Or(a.String("insertafter"), a.String("insertbefore"))
	if anchor == "" {
		return slices.Insert(lines, 0, entry), nil
	}
	at := slices.IndexFunc(lines, sets(anchor))
	if at < 0 {
		return lines, fmt.Errorf("the crontab has no variable %s", anchor)
	}
	if a.Has("insertafter") {
		at++
	}
	return slices.Insert(lines, at, entry), nil
}

// editCrontab also lists the jobs and variables in the result.
func editCrontab(a module.Args, text string, result *module.Result) (_ string, err error) {
	var lines, jobs, variables []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	if a.Bool("env") {
		lines, err = editCronVariable(a, lines)
	} else {
		lines = editCronJob(a, lines)
	}
	for _, line := range lines {
		if name, isMarker := strings.CutPrefix(line, cronMarker); isMarker {
			jobs = append(jobs, name)
		} else if name, _, sets := strings.Cut(line, "="); sets && name != "" && !strings.ContainsAny(name, " \t") {
			variables = append(variables, name)
		}
	}
	result.Set("jobs", value.Strings(jobs))
	result.Set("envs", value.Strings(variables))
	return strings.Join(append(lines, ""), "\n"), err
}

func planCron(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	var before, after string
	edit := func(text string) (_ string, err error) {
		before = text
		after, err = editCrontab(c.Args, text, &plan.Result)
		return after, err
	}
	if c.Args.Has("cron_file") {
		err = planCronFile(ctx, c, &plan, edit)
	} else {
		err = planCrontab(ctx, c, &plan, edit)
	}
	if before != after && c.Args.Bool("backup") { // Not beside the file, where cron would read it.
		backup := module.FileChange{Op: transport.Write, Path: "/tmp/crontab" + rand.Text(), Content: []byte(before), Mode: 0o600,
			HasMode: true}
		plan.Files = slices.Insert(plan.Files, 0, backup)
		plan.SetText("backup_file", backup.Path)
	}
	return plan, err
}

func planCronFile(ctx context.Context, c *module.Call, plan *module.Plan, edit fileplan.Edit) error {
	file := c.Args.String("cron_file")
	plan.SetText("cron_file", file)
	if !path.IsAbs(file) {
		file = "/etc/cron.d/" + file
	}
	err := fileplan.PlanEdit(ctx, c, plan, file, true, fileplan.Writing{}, edit)
	if err == nil && len(plan.Files) == 1 && !c.Args.Bool("env") && strings.TrimSpace(string(plan.Files[0].Content)) == "" {
		plan.Files[0] = module.FileChange{Op: transport.Remove, Path: plan.Files[0].Path, EditedFrom: plan.Files[0].EditedFrom}
	}
	return err
}

func planCrontab(ctx context.Context, c *module.Call, plan *module.Plan, edit fileplan.Edit) error {
	crontab := append([]string{"crontab"}, option(c.Args, "user", "-u", "")...)
	found, err := c.Host.Look(ctx, module.Query(slices.Concat(crontab, []string{"-l"})...))
	// Any other failure must not be taken for an empty crontab, which would then replace the real one.
	stderr := string(found.Errors)
	hasNone := strings.Contains(stderr, "no crontab") || strings.Contains(stderr, "No such file")
	if err != nil || found.Status != 0 && !hasNone {
		return cmp.Or(err, module.Missingf("cannot read the crontab: %s", stderr))
	}
	after, err := edit(string(found.Output))
	if err == nil && after != string(found.Output) {
		c.AddDiff(&plan.Result, module.Diff{Name: "crontab", Before: string(found.Output), After: after})
		plan.Changed = true
		plan.Act = func(ctx context.Context, _ *module.Result) error {
			return replaceCrontab(ctx, c, crontab, found.Output, after)
		}
	}
	return err
}

// guardedCrontab runs crontab - only if the crontab still has the checksum $0, and else exits with 75.
// It locks /etc, which each user can open, so that root and the crontab's owner keep each other out too.
const guardedCrontab = `exec 9</etc
if command -v flock >/dev/null; then flock -n 9 || exit 75; fi
sum=$("$@" -l 2>/dev/null | sha256sum) || exit
[ "${sum%% *}" = "$0" ] || exit 75
"$@" - 9<&-`

func replaceCrontab(ctx context.Context, c *module.Call, crontab []string, before []byte, after string) error {
	const changedMeanwhile = 75
	argv := slices.Concat([]string{"sh", "-c", guardedCrontab, fileplan.ContentOf(before).SHA256}, crontab)
	out, err := c.Host.Run(ctx, module.Command{Argv: argv, Stdin: []byte(after)})
	switch {
	case err != nil || out.Status == 0:
		return err
	case out.Status == changedMeanwhile:
		return fmt.Errorf("cannot change the crontab: %w", transport.ErrChangedMeanwhile)
	}
	return fmt.Errorf("crontab exited with %d: %s", out.Status, c.LastWords(out))
}
