package control

import (
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/runner/runner/internal/host/transport"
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
			act := func(ctx context.Context, result *module.Result) error { return jobStatus(ctx, c, result) }
			return module.Plan{Unpredictable: true, Act: act}, nil
		},
	}
}

func jobStatus(ctx context.Context, c *module.Call, result *module.Result) error {
	id := c.Args.String("jid")
	dir, err := c.JobDir(ctx, id)
	if err != nil {
		return err
	}
	jobs := c.Env.(module.Language).Jobs()
	job := jobs.Find(id)
	onHost := transport.Job{Dir: dir, Run: c.Host.Run}
	state := transport.JobFinished
	if job.Detached {
		state, err = onHost.State(ctx)
	}
	switch {
	case err != nil:
		return err
	case state == transport.JobMissing:
		result.Failed, result.Msg = true, "could not find job"
	case c.Args.String("mode") == "cleanup":
		jobs.Forget(id)
		result.SetAll(map[string]value.Value{"ansible_job_id": value.String(id), "erased": value.String(dir)})
		return onHost.Remove(ctx)
	case state != transport.JobRunning:
		err = finishedResult(ctx, job, onHost, result)
	}
	result.DescribeJob(id, dir, state != transport.JobRunning)
	return err
}

func finishedResult(ctx context.Context, job module.Job, onHost transport.Job, result *module.Result) error {
	*result = job.Result
	result.Values = maps.Clone(job.Values)
	if !job.Detached {
		return nil
	}
	result.Changed = true
	out, err := onHost.Wait(ctx)
	if err != nil {
		return err
	}
	result.SetExit(out, true)
	return nil
}
