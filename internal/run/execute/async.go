package execute

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"time"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
)

var errAsyncTimeout = errors.New("async task did not complete within the requested time")

// runAsync runs a task that has async. With detached, a command is left running on the host. Any other module
// is waited for all the same, and its result kept for async_status.
func (a *attempt) runAsync(limit time.Duration, detached bool) task.Outcome {
	m := a.job.Step.Module
	if a.check {
		return a.planAndAct(m.Plan)
	}
	id := fmt.Sprintf("j%d.%d", rand.Int64N(1e12), os.Getpid()) // as Ansible spells it
	dir, err := a.call.JobDir(a.ctx, id)
	if err != nil {
		return a.failure(err)
	}
	launcher := &launcher{Host: a.call.Host, dir: dir, limit: limit}
	if detached && m.FreeForm == "cmd" {
		a.call.Host = launcher
	}
	var cancel context.CancelFunc
	a.ctx, cancel = context.WithTimeoutCause(a.ctx, limit, fmt.Errorf("%w - %gs", errAsyncTimeout, limit.Seconds()))
	defer cancel()
	o := a.planAndAct(m.Plan)
	if !detached || !hasResult(o) {
		o.DescribeJob(id, dir, o.Err == nil)
		a.job.executor.Tasks.Jobs.Add(id, module.Job{Result: o.Result})
		return o
	}
	a.job.executor.Tasks.Jobs.Add(id, module.Job{Result: o.Result, Detached: launcher.launched})
	started := task.Outcome{Result: module.Result{Changed: true}}
	if !launcher.launched && !a.job.Step.Dialect.Results.BookkeepingChanges {
		started.Changed = o.Changed
	}
	started.DescribeJob(id, dir, false)
	return started
}

// launcher is a host on which a command is only started, in a session of its own that outlasts the connection.
type launcher struct {
	module.Host
	dir      string
	limit    time.Duration
	launched bool
}

const (
	launchScript = `dir=$1 job=$2; shift 2; for tool in setsid timeout; do command -v $tool >/dev/null || { echo "$tool is missing" >&2; exit 1; }; done
(umask 077; mkdir -p "$dir" && cat >"$dir/in") || exit
setsid sh -c "$job" sh "$dir" "$@" </dev/null >/dev/null 2>&1 &
while [ ! -e "$dir/err" ] && kill -0 $! 2>/dev/null; do sleep 0.01; done`
	jobScript = `dir=$1; shift; timeout -s KILL "$@" <"$dir/in" >"$dir/out" 2>"$dir/err"; echo $? >"$dir/rc"; rm -f "$dir/in"`
)

func (l *launcher) Run(ctx context.Context, command module.Command) (module.Output, error) {
	seconds := fmt.Sprint(int(math.Ceil(l.limit.Seconds())))
	command.Argv = append([]string{"sh", "-c", launchScript, "sh", l.dir, jobScript, seconds}, command.Argv...)
	out, err := l.Host.Run(ctx, command)
	if l.launched = err == nil && out.Status == 0; err == nil && !l.launched {
		err = source.Errorf(source.Position{}, "Cannot start the job", "%s", out.Stderr)
	}
	return out, err
}
