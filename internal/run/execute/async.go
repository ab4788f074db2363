package execute

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/task"
)

var errAsyncTimeout = errors.New("async task did not complete within the requested time")

// asyncLimits says when a job is killed, and how long the play waits for it. Playbooks count on Ansible's slack in both:
// it checks a job's age every five seconds, from the tenth on, and looks for its end only at each poll.
func asyncLimits(async, poll time.Duration) (kill, wait time.Duration) {
	const step = 5 * time.Second
	kill = step + roundUp(async, step)
	if poll <= 0 {
		return kill, kill
	}
	const startUp = time.Second
	return kill, min(kill, roundUp(async, poll)+startUp)
}

func roundUp(d, step time.Duration) time.Duration { return (d + step - 1).Truncate(step) }

// runAsync runs a task that has async. A command becomes a job on the host, which with detached is left running.
// Any other module is waited for all the same, and its result kept for async_status.
func (a *attempt) runAsync(limit time.Duration, detached bool) task.Outcome {
	m := a.job.Step.Module
	if a.check {
		return a.planAndAct(m.Plan)
	}
	id := fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid()) // as Ansible spells it
	dir, errDir := a.call.JobDir(a.ctx, id)
	poll, errPoll := a.item.Poll()
	if err := errors.Join(errDir, errPoll); err != nil {
		return a.failure(err)
	}
	kill, wait := asyncLimits(limit, poll)
	launcher := &launcher{Host: a.call.Host, job: transport.Job{Dir: dir, Run: a.call.Host.Run}, kill: kill, detached: detached}
	if m.FreeForm == "cmd" {
		a.call.Host = launcher
	}
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithTimeoutCause(a.ctx, wait, fmt.Errorf("%w - %gs", errAsyncTimeout, limit.Seconds()))
	defer cancel()
	o := a.planAndAct(m.Plan)
	jobs := &a.job.executor.Tasks.Jobs
	if !detached || !hasResult(o) {
		o.DescribeJob(id, dir, o.Err == nil)
		jobs.Add(id, module.Job{Result: o.Result})
		return o
	}
	jobs.Add(id, module.Job{Result: o.Result, Detached: launcher.launched})
	started := task.Outcome{Result: module.Result{Changed: true}}
	if !launcher.launched && !a.job.Step.Dialect.Results.BookkeepingChanges {
		started.Changed = o.Changed
	}
	started.DescribeJob(id, dir, false)
	return started
}

// launcher is a host on which a command runs as a job.
type launcher struct {
	module.Host
	job                transport.Job
	kill               time.Duration
	detached, launched bool
}

func (l *launcher) Run(ctx context.Context, command module.Command) (module.Output, error) {
	if err := l.job.Start(ctx, command, l.kill); err != nil {
		return module.Output{}, err
	}
	l.launched = true
	if l.detached {
		return module.Output{}, nil
	}
	out, err := l.wait(ctx)
	if err == nil {
		_ = l.job.Remove(ctx) // The result is here, and a folder that stays does no harm.
	}
	// Ctrl-C and the task's timeout stop a job as any other command. One that is only late lives on until it is killed.
	if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errAsyncTimeout) {
		stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = l.job.Stop(stopping)
	}
	return out, err
}

// wait outlasts the connection, since the job may be one that restarts the network.
func (l *launcher) wait(ctx context.Context) (module.Output, error) {
	for {
		out, err := l.job.Wait(ctx)
		if !transport.IsUnreachable(err) {
			return out, err
		}
		if err := pause.For(ctx, time.Second); err != nil {
			return module.Output{}, err
		}
	}
}
