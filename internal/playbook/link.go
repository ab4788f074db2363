package playbook

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/source"
)

// Link completes a play that a front end has built: it resolves notifications, and fills in all that follows from the tree.
func (p *Play) Link() source.Problems {
	for _, root := range append([]*Step{p.Step}, p.Handlers...) {
		root.Walk(noteKeeper)
	}
	return slices.Concat(Link(p.Steps), resolve(p.Handlers))
}

// Link completes the steps that an include has read. It leaves the rest of the tree as it is.
func Link(steps []*Step) source.Problems {
	chain(steps, nil)
	for _, s := range steps {
		collectRegisters(s)
	}
	return resolve(steps)
}

// chain ties each leaf to the one that follows if nothing fails, for looking ahead. It returns the last.
func chain(steps []*Step, previous *Step) *Step {
	for _, s := range steps {
		if s.Kind == TaskStep || s.Kind == FlushStep || s.Kind == IncludeStep {
			if previous != nil {
				previous.Next = s
			}
			previous = s
		}
		previous = chain(s.Always, chain(s.Steps, previous))
	}
	return previous
}

func collectRegisters(s *Step) []string {
	if s.Kind == TaskStep && s.Register != "" {
		return []string{s.Register}
	}
	for _, inner := range slices.Concat(s.Steps, s.Rescue, s.Always) {
		s.Registers = append(s.Registers, collectRegisters(inner)...)
	}
	return s.Registers
}

func resolve(steps []*Step) (problems source.Problems) {
	for _, root := range steps {
		root.Walk(func(s *Step) {
			if s.Kind == TaskStep {
				problems = append(problems, resolveNotify(s)...)
			}
		})
	}
	return problems
}

func noteKeeper(task *Step) {
	if task.Kind != TaskStep || task.Role == nil || task.Module == nil || task.Module.Keeper == nil {
		return
	}
	task.Role.HandlersKeep = task.Role.HandlersKeep || task.IsHandler
	if !slices.Contains(task.Role.Keepers, task.Module.Keeper) {
		task.Role.Keepers = append(task.Role.Keepers, task.Module.Keeper)
	}
}

// resolveNotify prefers a handler of the task's own role to one of the same name elsewhere.
func resolveNotify(task *Step) (problems source.Problems) {
	for _, name := range task.NotifyNames {
		var named *Step
		var known []string
		found := len(task.Notify)
		for _, handler := range task.Play.Handlers {
			known = append(append(known, handler.Name), handler.Listen...)
			if slices.Contains(handler.Listen, name) {
				task.Notify = append(task.Notify, handler)
			} else if (handler.Name == name || handler.RoleName()+" : "+handler.Name == name) && (named == nil || named.Role != task.Role) {
				named = handler
			}
		}
		if named != nil {
			task.Notify = append(task.Notify, named)
		} else if len(task.Notify) == found {
			problems = append(problems, source.Errorf(task.NotifyWhere, fmt.Sprintf("Unknown handler %q", name), "%s",
				cmp.Or(source.SuggestOrList(name, known), "This play has no handler.")))
		}
	}
	return problems
}
