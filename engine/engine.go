// Package engine runs a playbook on an inventory and emits events. It is the public Go API:
//
//	r, err := engine.Load(ctx, engine.Options{Inventories: []string{"inventory"}, Playbook: "site.hcl"})
//	recap, err := r.Run(ctx, func(e engine.Event) { … })
//
// It prints nothing.
package engine

import (
	"context"

	"github.com/runner/runner/internal/run/project"
)

// Runner is a loaded playbook and inventory. It runs once.
type Runner struct{ project *project.Project }

// Refusal is the mistakes that were found before anything was touched, each with its excerpt.
type Refusal = project.Refusal

// Load reads the inventory and the playbook, if one is named. Mistakes come back as a *Refusal.
func Load(ctx context.Context, options Options) (*Runner, error) {
	loaded, err := project.Load(ctx, options.internal())
	if err != nil {
		return nil, err
	}
	// The caller may never run it.
	loaded.Close()
	return &Runner{loaded}, nil
}

// Validate walks the playbook with no connection. The error is a *Refusal with every mistake found.
func (r *Runner) Validate(ctx context.Context) error {
	defer r.project.Close()
	return r.project.Validate(ctx)
}

// Warnings returns what is doubtful but does not stop a run, so far.
func (r *Runner) Warnings() []string { return r.project.Warnings() }

// Run checks all that it can with no connection, and then runs the playbook. emit is called for one event at a time.
// The error is a *Refusal, in which case nothing was touched. Failures of tasks and hosts are in the recap.
func (r *Runner) Run(ctx context.Context, emit func(Event)) (*Recap, error) {
	return r.project.Run(ctx, emit)
}
