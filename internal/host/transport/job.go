package transport

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
)

//go:embed job.sh
var jobScript string

// Job is a command that runs on a host in a session of its own, and so outlasts the connection.
type Job struct {
	// Dir is the folder on the host that holds its output and exit code.
	Dir string
	// Run runs a command on that host.
	Run func(context.Context, Command) (Output, error)
}

// JobState is how far a job has got.
type JobState int

// The states, as job.sh tells them.
const (
	JobFinished JobState = 0
	JobMissing  JobState = 3
	JobRunning  JobState = 4
	// JobDamaged has finished, but the host could not keep all of its output.
	JobDamaged JobState = 5
)

func (j Job) argv(verb string, args ...string) []string {
	return append([]string{"sh", "-c", jobScript, "sh", verb, j.Dir}, args...)
}

// Start returns once the command runs. The host kills it after limit.
func (j Job) Start(ctx context.Context, command Command, limit time.Duration) error {
	seconds := strconv.Itoa(int(math.Ceil(limit.Seconds())))
	command.Argv = append(j.argv("start", jobScript, seconds), command.Argv...)
	out, err := j.Run(ctx, command)
	if err == nil && out.Status != 0 {
		return fmt.Errorf("cannot start the job: %s", bytes.TrimSpace(out.Stderr))
	}
	return err
}

// State does not wait.
func (j Job) State(ctx context.Context) (JobState, error) {
	out, err := j.Run(ctx, Command{Argv: j.argv("state")})
	if err != nil {
		return 0, err
	}
	return j.stateOf(out)
}

func (j Job) stateOf(out Output) (JobState, error) {
	switch state := JobState(out.Status); state {
	case JobFinished, JobMissing, JobRunning, JobDamaged:
		return state, nil
	}
	return 0, fmt.Errorf("cannot ask after the job in %s: exit code %d: %s", j.Dir, out.Status, lastLine(string(out.Stderr)))
}

// Wait returns how the job's command ended, once it has. Its output can be watched meanwhile. Wait may be called again.
func (j Job) Wait(ctx context.Context) (Output, error) {
	out, err := j.Run(ctx, Command{Argv: j.argv("follow")})
	if err != nil {
		return Output{}, err
	}
	state, err := j.stateOf(out)
	switch {
	case err != nil:
		return Output{}, err
	case state == JobMissing:
		return Output{}, errors.New("could not find job")
	case state == JobDamaged:
		return Output{}, fmt.Errorf("the job has ended, but its output could not be written to %s. The disk may be full", j.Dir)
	}
	exit, err := j.Run(ctx, Command{Argv: j.argv("exit")})
	out.Status = exit.Status
	return out, err
}

// Stop asks the job's command to end, if it still runs.
func (j Job) Stop(ctx context.Context) error {
	_, err := j.Run(ctx, Command{Argv: j.argv("stop")})
	return err
}

// Remove deletes what the host keeps of the job.
func (j Job) Remove(ctx context.Context) error {
	_, err := j.Run(ctx, Command{Argv: []string{"rm", "-rf", "--", j.Dir}})
	return err
}
