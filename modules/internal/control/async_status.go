package control

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func asyncStatusModule() *module.Module {
	id := module.Word("jid", "The ansible_job_id of the task's result.").AsRequired().WithCheck(func(v value.Value) error {
		if text := v.AsString(); text == "" || text[0] == '.' || strings.Contains(text, "/") {
			return errors.New("it is no job's id")
		}
		return nil
	})
	return &module.Module{
		Name:    "async_status",
		Summary: "Asks after a task that async and poll = 0 have left running. Once that has finished, its result is this task's.",
		Args:    []module.Arg{id, module.Choice("mode", "cleanup removes what the host keeps of the job.", "status", "cleanup")},
		Results: []string{"ansible_job_id", "erased", "finished", "rc", "results_file", "started", "stderr", "stderr_lines", "stdout",
			"stdout_lines"},
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Unpredictable: true, Act: func(ctx context.Context,
				result *module.Result) error {
				return jobStatus(ctx, c, result)
			}}, nil
		},
	}
}

// The exit codes of statusScript.
const (
	noSuchJob    = 3
	stillRunning = 4
	statusScript = `cd "$1" 2>/dev/null || exit 3; [ -s rc ] || exit 4; cat rc out; cat err >&2`
)

func jobStatus(ctx context.Context, c *module.Call, result *module.Result) error {
	id, jobs := c.Args.String("jid"), c.Env.(module.Language).Jobs()
	job := jobs.Find(id)
	dir, err := c.JobDir(ctx, id)
	var out module.Output
	if err == nil && job.Detached {
		out, err = c.Host.Run(ctx, module.Command{Argv: []string{"sh", "-c", statusScript, "sh", dir}})
	}
	switch {
	case err != nil:
		return err
	case out.Status == noSuchJob:
		result.Failed, result.Msg = true, "could not find job"
	case c.Args.String("mode") == "cleanup":
		jobs.Forget(id)
		result.SetAll(map[string]value.Value{"ansible_job_id": value.String(id), "erased": value.String(dir)})
		_, err = c.Host.Run(ctx, module.Command{Argv: []string{"rm", "-rf", "--", dir}})
		return err
	case out.Status != stillRunning:
		*result = job.Result
		if result.Values = maps.Clone(job.Values); job.Detached {
			finishCommand(result, out)
		}
	}
	result.DescribeJob(id, dir, out.Status != stillRunning)
	return nil
}

func finishCommand(result *module.Result, out module.Output) {
	first, stdout, _ := strings.Cut(string(out.Stdout), "\n")
	code, _ := strconv.Atoi(first)
	result.Set("rc", value.Int(code))
	for name, text := range map[string]string{"stdout": stdout, "stderr": string(out.Stderr)} {
		text = strings.TrimRight(text, "\r\n")
		var lines []string
		for line := range strings.Lines(text) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
		result.SetAll(map[string]value.Value{name: value.String(text), name + "_lines": value.Strings(lines)})
	}
	if result.Changed, result.Failed, result.Output = true, code != 0, stdout+string(out.Stderr); result.Failed {
		result.Msg = "non-zero return code"
		result.SetText("msg", result.Msg)
	}
}
