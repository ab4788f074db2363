package walk

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// Policy takes what is not known for the default.
func (w *Walker) Policy(_ context.Context, scheduled schedule.Job) (playbook.Policy, schedule.Result) {
	j := w.start(scheduled)
	policy, err := j.task.Policy()
	j.report(err)
	return policy, schedule.Result{}
}

// Meta leaves the inventory as it is, since what a refresh would find is not there yet.
func (w *Walker) Meta(_ context.Context, scheduled schedule.Job) schedule.Result {
	if scheduled.Step.Meta == playbook.ClearFacts {
		scheduled.Host.ClearFacts()
	}
	return schedule.Result{}
}

// enterMeta is true if the action is sure to be taken. If it only may be, all that it would end is uncertain.
func (j *job) enterMeta() bool {
	switch w, s := j.walker, j.Step; {
	case s.Meta == playbook.RefreshInventory:
		w.tasks.Vars.ForgetGroups()
		w.allOpen = true
	case !j.uncertain:
		return true
	case s.Meta == playbook.EndRole:
		w.mayEnd(s.Role.Step, j.Host.Name)
	case s.Meta == playbook.EndHost:
		w.mayEnd(s.Play.Step, j.Host.Name)
	case (s.Meta == playbook.EndPlay || s.Meta == playbook.EndBatch) && !w.visits[stepOnHost{step: s.Play.Step}].uncertain:
		// The entry with no host says that this has been done for all.
		w.visits[stepOnHost{step: s.Play.Step}] = visit{uncertain: true}
		for _, name := range j.Batch.AllHosts().Texts() {
			w.mayEnd(s.Play.Step, name)
		}
	}
	return false
}

func (w *Walker) mayEnd(s *playbook.Step, host string) {
	key := stepOnHost{s, w.tasks.Vars.Host(host)}
	rest := w.visits[key]
	rest.uncertain = true
	w.visits[key] = rest
}

// enterInclude takes each target that the real run may. For one that is not known, it takes all the candidates.
func (j *job) enterInclude(ctx context.Context) (entry schedule.Entry) {
	s, unsure := j.Step, false
	o := j.each(ctx, func(item *task.Task, _ []value.Value) task.Outcome {
		yes, err := j.when(item)
		if !yes && err == nil {
			return task.Skip()
		}
		defer func(outer visit) { unsure, j.visit = unsure || j.uncertain, outer }(j.visit)
		j.uncertain = j.uncertain || !yes
		j.report(errors.Join(err, s.Unsupported.Err()))
		inclusion, err := item.Inclusion()
		j.report(err)
		targets := []string{inclusion.Target}
		if err != nil {
			j.uncertain, targets = true, j.candidates()
		}
		for _, inclusion.Target = range targets {
			if j.uncertain && isRecursive(ctx, s.Include, inclusion.Target) {
				j.notes().open = true
			} else {
				entry.Inclusions = append(entry.Inclusions, inclusion)
			}
		}
		return task.Outcome{Unpredictable: true}
	})
	j.uncertain = j.uncertain || unsure || j.mayDiffer()
	j.walker.visits[stepOnHost{s, j.Host}] = j.visit
	entry.Variables = j.task.Variables(&o)
	if len(entry.Inclusions) > 0 && !j.uncertain {
		entry.Status = event.OK
	}
	return entry
}

func (j *job) candidates() (targets []string) {
	j.noteUnknownInclude()
	for _, candidate := range j.Step.Include.Candidates {
		targets = append(targets, candidate.Target)
	}
	j.notes().open = true
	j.walker.unseen = j.walker.unseen || targets == nil
	return targets
}

// isRecursive finds an include that only a condition ends, which the walk would follow for ever if it cannot tell that.
func isRecursive(ctx context.Context, include *playbook.Include, target string) bool {
	included := include.Loaded(target)
	if included == nil {
		included, _ = include.Load(ctx, target)
	}
	return included != nil && included.Recursive
}
