package savedplan

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/run/project"
)

// numbers names the steps in the same way in each run of one playbook.
type numbers map[*playbook.Step]int

func (n numbers) key(s *playbook.Step, host string) stepKey {
	key := stepKey{host: host}
	for ; s != nil && n[s] == 0; s = s.Parent {
		key.place += fmt.Sprintf("%s:%d ", filepath.Base(s.Where.File), s.Where.Line)
		// One line may name several dependencies.
		if s.Kind == playbook.RepeatStep {
			key.place += s.Name + " "
		}
	}
	key.number = n[s]
	return key
}

// check is the reviewer of a run in check mode. It collects what would change.
type check struct {
	numbers numbers
	mu      sync.Mutex
	steps   map[stepKey]*checked
}

// checked is a step with its changes as they are, secrets included.
type checked struct {
	Step
	source  *playbook.Step
	changes []execute.Change
	// mayRun says that the real run may come to the step more often than the check did.
	mayRun bool
}

func runCheck(ctx context.Context, p *project.Project, emit func(event.Event)) (*check, *event.Recap, error) {
	c := &check{numbers: p.StepNumbers(), steps: map[stepKey]*checked{}}
	p.Review(c)
	recap, err := p.Run(ctx, emit)
	for _, step := range c.steps {
		step.Unbound = step.Unbound || step.mayRun && len(step.changes) == 0
		// A secret may have become known after the step that shows it.
		for _, text := range []*string{&step.Play, &step.Role, &step.Task, &step.Msg, &step.Diff} {
			*text = p.Hide(*text)
		}
	}
	return c, recap, err
}

// Allow lets the tasks run that ignore check mode.
func (*check) Allow(*playbook.Step, string, execute.Change) error { return nil }

func (*check) Predicts(*playbook.Step, string) bool { return false }

func (c *check) Ended(s *playbook.Step, e event.Event, changes []execute.Change) {
	if len(changes) == 0 && !e.Unpredictable {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// A handler, or a step in a looped include, may end more than once.
	step := c.step(s, e.Host)
	step.Task = e.Task
	step.Msg = e.Told()
	step.Diff += e.Diff
	step.Unpredictable = step.Unpredictable || e.Unpredictable
	if len(changes) == 0 {
		step.Unbound = true
		step.WithSteps = s.Kind != playbook.TaskStep
	}
	for _, change := range changes {
		step.add(change)
	}
	c.addRescues(s, e.Host)
	if step.Unpredictable {
		c.addConsequences(s, e.Host, step.WithSteps)
	}
}

func (step *checked) add(change execute.Change) {
	if change.Unknown {
		step.Unbound = true
		return
	}
	step.Unpredictable = step.Unpredictable || change.Unpredictable
	step.changes = append(step.changes, change)
}

func (c *check) step(s *playbook.Step, host string) *checked {
	key := c.numbers.key(s, host)
	if c.steps[key] == nil {
		c.steps[key] = &checked{
			Step: Step{Number: key.number, Place: key.place, Play: s.Play.Name, Role: s.RoleName(), Task: s.Name, Host: host}, source: s,
		}
	}
	return c.steps[key]
}

// mayRun lists a step that the check has not come to, but the real run may. It reports whether that is new.
func (c *check) mayRun(s *playbook.Step, host, why string, withSteps bool) bool {
	step := c.step(s, host)
	isNew := !step.mayRun
	step.mayRun = true
	step.Unpredictable = true
	step.WithSteps = step.WithSteps || withSteps
	step.Msg = cmp.Or(step.Msg, why)
	return isNew
}

// addRescues lists what would run if a change failed. A plan must never hold back the steps that undo one.
func (c *check) addRescues(s *playbook.Step, host string) {
	for around := s.Parent; around != nil; around = around.Parent {
		for _, rescue := range around.Rescue {
			isNew := c.mayRun(rescue, host, "runs only if a step fails", true)
			if isNew {
				c.addConsequences(rescue, host, true)
			}
		}
	}
}

// addConsequences lists what depends on a step that cannot be predicted: its handlers, and the orphans of the roles around it.
func (c *check) addConsequences(s *playbook.Step, host string, withSteps bool) {
	s.Walk(func(inner *playbook.Step) {
		if inner != s && !withSteps {
			return
		}
		for _, handler := range handlersOf(inner) {
			isNew := c.mayRun(handler, host, "runs only if a step that cannot be predicted changes something", true)
			if isNew {
				c.addConsequences(handler, host, true)
			}
		}
	})
	for around := s.Parent; around != nil; around = around.Parent {
		if around.Kind == playbook.RoleStep && len(around.Role.Keepers) > 0 {
			c.mayRun(around, host, "its orphans are known only once it has run whole", false)
		}
	}
}

// handlersOf lists the handlers that a step may notify. Where only the run can tell, those are all of the play's.
func handlersOf(s *playbook.Step) []*playbook.Step {
	switch {
	case s.Include != nil:
		return s.Play.Handlers
	case s.Kind != playbook.TaskStep:
		return nil
	case s.Topics == nil:
		return s.Notify
	}
	var handlers []*playbook.Step
	for _, name := range s.NotifyNames {
		found := playbook.Notified(s.Play.Handlers, name)
		if len(found) == 0 {
			return s.Play.Handlers
		}
		handlers = append(handlers, found...)
	}
	return handlers
}

func (c *check) inOrder() []*checked {
	var steps []*checked
	for _, step := range c.steps {
		steps = append(steps, step)
	}
	slices.SortFunc(steps, func(a, b *checked) int {
		return cmp.Or(a.Number-b.Number, cmp.Compare(a.Place, b.Place), cmp.Compare(a.Host, b.Host))
	})
	return steps
}

func (c *check) hasChanges() bool {
	return slices.ContainsFunc(c.inOrder(), func(step *checked) bool { return len(step.changes) > 0 })
}

// bind returns the steps as a plan stores them. What differs in a second check is left free.
func (c *check) bind(s salt, second *check) (steps []Step) {
	for _, step := range c.inOrder() {
		again := second.steps[step.key()]
		if again == nil || len(again.changes) != len(step.changes) {
			again = step
		}
		stored := step.Step
		for i, change := range step.changes {
			stored.Changes = append(stored.Changes, s.bind(spell(change), spell(again.changes[i])))
		}
		steps = append(steps, stored)
	}
	return steps
}
