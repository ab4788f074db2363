package module

import (
	"cmp"
	"context"
	"sync"

	"github.com/runner/runner/internal/value"
)

// Language is what the engine's Env offers besides, to the modules that are a part of the language.
type Language interface {
	// Dirs is the search path for "vars" or another folder.
	Dirs(kind string) []string
	// RoleDir is "" outside a role.
	RoleDir() string
	// ReadVars reads a file of variables, whose values are evaluated on use.
	ReadVars(path string) (*value.Node, error)
	// Definition returns how a variable is written, or nil.
	Definition(name string) *value.Node
	// Ask puts a question to the user. asked is false when there is no terminal.
	Ask(question string, secret bool) (answer string, asked bool, err error)
	Jobs() *Jobs
}

// Jobs holds what is known of the tasks that this run has started with async, by their ids. It is safe for concurrent use.
type Jobs struct{ jobs sync.Map }

// Job is one of them. If it is Detached, it runs on the host, and Result has only what was known at its start.
type Job struct {
	Result
	Detached bool
}

// Add notes a job.
func (j *Jobs) Add(id string, job Job) { j.jobs.Store(id, job) }

// Find takes a job that this run does not know for a detached one of an earlier run.
func (j *Jobs) Find(id string) Job {
	if found, ok := j.jobs.Load(id); ok {
		return found.(Job)
	}
	return Job{Detached: true}
}

// Forget drops a job.
func (j *Jobs) Forget(id string) { j.jobs.Delete(id) }

// JobDir is where a detached job keeps its input, output and exit code, in the files in, out, err and rc.
func (c *Call) JobDir(ctx context.Context, id string) (string, error) {
	dir, err := c.Env.Variable("ansible_async_dir")
	if err != nil {
		return "", err
	}
	return c.Host.Expand(ctx, cmp.Or(dir.AsString(), "~/.ansible_async")+"/"+id)
}

// DescribeJob adds to a result the keys that Ansible gives that of a job.
func (r *Result) DescribeJob(id, dir string, finished bool) {
	r.SetAll(map[string]value.Value{
		"ansible_job_id": value.String(id), "results_file": value.String(dir), "started": value.Bool(true), "finished": value.Bool(finished),
	})
}
