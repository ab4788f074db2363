package execute

import (
	"context"
	"fmt"
	"maps"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// Reviewer follows the changes of a run, to save them as a plan or to hold the run to one. It is used by many hosts at a time.
type Reviewer interface {
	// Allow is asked before each change is made. An error keeps it from being made, and fails the task.
	Allow(step *playbook.Step, host string, change Change) error
	// Predicts reports whether a step may change only what a check of it shows.
	Predicts(step *playbook.Step, host string) bool
	// Ended tells how a step has ended on a host, with the changes that it has made or would make.
	Ended(step *playbook.Step, e event.Event, changes []Change)
}

// Change is what one call of a module is about to do. It holds secrets.
type Change struct {
	// Delegate is the host that the call runs on, Address is where that is, and Cluster is the one that it has reached.
	Delegate, Address, Cluster string
	BecomeUser                 string
	// BecomeWay is the method, the program and its flags. It is "" for plain sudo.
	BecomeWay   string
	Environment map[string]string
	Args        module.Args
	// Rendered holds what each template of the call gave, by its name.
	Rendered map[string]string
	Files    []module.FileChange
	// Diffs is there whatever the task's diff says. DiffsHidden says that the task does not show them.
	Diffs       []module.Diff
	DiffsHidden bool
	// Unpredictable says that the module cannot tell what it will change, or that it runs in a check too.
	Unpredictable bool
	// Unknown stands for a call that a check could not come to. Nothing else is set.
	Unknown bool
}

// decision is what the reviewer needs of a module's latest decision, besides the plan.
type decision struct {
	item        *task.Task
	rendered    map[string]string
	hiddenDiffs []module.Diff
}

// runReviewedItem is runItem. It notes an item whose call a check could not come to.
func (j *job) runReviewedItem(item *task.Task, rest []value.Value) task.Outcome {
	before := len(j.changes)
	o := j.runItem(item, rest)
	if j.executor.Reviewer != nil && o.Unpredictable && len(j.changes) == before {
		j.changes = append(j.changes, Change{Unknown: true})
	}
	return o
}

// forReview has the module make diffs even if the task shows none, and keeps those out of the result.
func (a *attempt) forReview(decide decideFunc) decideFunc {
	j := a.job
	if j.executor.Reviewer == nil {
		return decide
	}
	if !a.check && j.Step.Task != nil && j.Step.Module.LooksByRunning && j.executor.Reviewer.Predicts(j.Step, j.Host.Name) {
		decide = inCheckMode(decide)
	}
	return func(ctx context.Context, call *module.Call) (module.Plan, error) {
		j.decision = decision{item: a.item, rendered: map[string]string{}}
		if call.Diff {
			return decide(ctx, call)
		}
		call.Diff = true
		plan, err := decide(ctx, call)
		call.Diff = false
		j.decision.hiddenDiffs = plan.Diffs
		plan.Diffs = nil
		delete(plan.Values, "diff")
		return plan, err
	}
}

// inCheckMode has a module try its call before it is made. The plan's Act then makes it for real.
func inCheckMode(decide decideFunc) decideFunc {
	return func(ctx context.Context, call *module.Call) (module.Plan, error) {
		call.CheckMode = true
		defer func() { call.CheckMode = false }()
		return decide(ctx, call)
	}
}

// Rendered passes over the templates of other items and tasks, which looking ahead may render.
func (r *moduleRun) Rendered(name string, text []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.job.decision.item == r.item {
		r.job.decision.rendered[name] = string(text)
	}
}

// review tells the reviewer, if there is one, of a plan.
func (a *attempt) review(plan module.Plan) error {
	j := a.job
	onlyWaits := !plan.Changed && len(plan.Files) == 0 && plan.InCheckMode != nil
	if j.executor.Reviewer == nil || onlyWaits {
		return nil
	}
	target, err := a.delegate.WithFacts(nil).Target()
	if err != nil {
		return err
	}
	ignoresCheck := j.executor.Check && !a.check
	change := Change{
		Delegate: a.delegate.Host.Name, Address: fmt.Sprint(target.Local, " ", target.Address, ":", target.Port), Cluster: j.cluster,
		BecomeUser: a.session.Become.User, Environment: a.session.Env, Args: a.call.Args, Rendered: maps.Clone(j.decision.rendered),
		Files: plan.Files, Diffs: plan.Diffs, Unpredictable: plan.Unpredictable || ignoresCheck,
	}
	if become := a.session.Become; become.Method != transport.Sudo || become.Exe+become.Flags != "" {
		change.BecomeWay = fmt.Sprintf("%s %q %q", become.Method, become.Exe, become.Flags)
	}
	maps.Copy(change.Rendered, plan.Binds)
	if !a.call.Diff {
		change.Diffs = j.decision.hiddenDiffs
		change.DiffsHidden = true
	}
	j.changes = append(j.changes, change)
	if a.check {
		return nil
	}
	return j.executor.Reviewer.Allow(j.Step, j.Host.Name, change)
}
