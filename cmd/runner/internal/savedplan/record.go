package savedplan

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/run/project"
)

// Make runs a project that was loaded for a check, and returns what it would change.
func Make(ctx context.Context, p *project.Project, emit func(event.Event)) (*File, *event.Recap, error) {
	return record(ctx, p, rand.Text(), emit)
}

func record(ctx context.Context, p *project.Project, salt string, emit func(event.Event)) (*File, *event.Recap, error) {
	f := &File{Version: formatVersion, Salt: salt, Inputs: map[string]string{}}
	r := &recorder{file: f, numbers: p.StepNumbers(), steps: map[stepKey]Step{}}
	p.Review(r)
	recap, err := p.Run(ctx, emit)
	if err != nil {
		return nil, nil, err
	}
	f.Settings = f.digest(p.Settings())
	for _, name := range p.FilesRead() {
		f.Inputs[name] = f.digest(p.FileSum(name))
	}
	f.Steps = slices.SortedFunc(maps.Values(r.steps), func(a, b Step) int { return cmp.Or(a.Number-b.Number, cmp.Compare(a.Host, b.Host)) })
	return f, recap, nil
}

// recorder is the reviewer of a check.
type recorder struct {
	file    *File
	numbers map[*playbook.Step]int
	mu      sync.Mutex
	steps   map[stepKey]Step
}

// Allow lets the tasks run that ignore the check.
func (*recorder) Allow(*playbook.Step, string, execute.Change) error { return nil }

func (r *recorder) Ended(s *playbook.Step, e event.Event, changes []execute.Change) {
	if len(changes) == 0 && !e.Unpredictable {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	// A handler may run more than once.
	step := r.step(s, e.Host)
	step.Task, step.Msg, step.Diff = e.Task, e.Told(), step.Diff+e.Diff
	step.Unpredictable = step.Unpredictable || e.Unpredictable
	step.WithSteps = e.Unpredictable && s.Kind != playbook.TaskStep && len(changes) == 0
	for _, change := range changes {
		step.Unpredictable = step.Unpredictable || change.Unpredictable
		step.Before, step.After = r.file.digest(step.Before+change.Before), r.file.digest(step.After+change.After)
		for _, subject := range change.Subjects {
			step.Subjects = append(step.Subjects, r.file.digest(subject))
		}
	}
	step.Subjects = slices.Compact(slices.Sorted(slices.Values(step.Subjects)))
	r.steps[step.key()] = step
	r.addRescues(s, e.Host)
	if step.Unpredictable {
		r.addConsequences(s, e.Host, step.WithSteps)
	}
}

func (r *recorder) step(s *playbook.Step, host string) Step {
	if known, ok := r.steps[stepKey{r.numbers[s], host}]; ok {
		return known
	}
	return Step{Number: r.numbers[s], Play: s.Play.Name, Role: s.RoleName(), Task: s.Name, Host: host}
}

// mayRun lists a step that the check has not come to, but the real run may. It reports whether that is new.
func (r *recorder) mayRun(s *playbook.Step, host, why string, withSteps bool) bool {
	step := r.step(s, host)
	isNew := !step.Unpredictable
	step.Unpredictable, step.WithSteps, step.Msg = true, step.WithSteps || withSteps, cmp.Or(step.Msg, why)
	r.steps[step.key()] = step
	return isNew
}

// addRescues lists what would run if a change failed. A plan must never hold back the steps that undo one.
func (r *recorder) addRescues(s *playbook.Step, host string) {
	for around := s.Parent; around != nil; around = around.Parent {
		for _, rescue := range around.Rescue {
			if r.mayRun(rescue, host, "runs only if a step fails", true) {
				r.addConsequences(rescue, host, true)
			}
		}
	}
}

// addConsequences lists what depends on a step that cannot be predicted: its handlers, and the orphans of the roles around it.
func (r *recorder) addConsequences(s *playbook.Step, host string, withSteps bool) {
	s.Walk(func(inner *playbook.Step) {
		if inner.Kind != playbook.TaskStep || inner != s && !withSteps {
			return
		}
		for _, handler := range inner.Notify {
			if r.mayRun(handler, host, "runs only if a step that cannot be predicted changes something", false) {
				r.addConsequences(handler, host, false)
			}
		}
	})
	for around := s.Parent; around != nil; around = around.Parent {
		if around.Kind == playbook.RoleStep && len(around.Role.Keepers) > 0 {
			r.mayRun(around, host, "its orphans are known only once it has run whole", false)
		}
	}
}
