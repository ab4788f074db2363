package module

import (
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

// Jobs holds the tasks that async has left running, by their ids. It is safe for concurrent use.
type Jobs struct{ jobs sync.Map }

// Job is one of them. Result may be read once Done is closed.
type Job struct {
	Done   chan struct{}
	Result Result
}

// Start adds a job.
func (j *Jobs) Start(id string) *Job {
	job := &Job{Done: make(chan struct{})}
	j.jobs.Store(id, job)
	return job
}

// Find returns nil for an id that no job of this run has.
func (j *Jobs) Find(id string) *Job {
	found, _ := j.jobs.Load(id)
	job, _ := found.(*Job)
	return job
}

// Forget drops a job.
func (j *Jobs) Forget(id string) { j.jobs.Delete(id) }
