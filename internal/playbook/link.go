package playbook

import (
	"slices"

	"github.com/runner/runner/internal/source"
)

// Link completes a play that a front end has built: it resolves notifications, and fills in all that follows from the tree.
func (p *Play) Link() source.Problems {
	for _, root := range append([]*Step{p.Step}, p.Handlers...) {
		root.Walk(noteKeeper)
	}
	chain(p.Steps, nil)
	return link(p.Steps, p.Handlers, p.Handlers)
}

// Link completes what an include has read. It leaves the rest of the tree as it is.
func (i *Included) Link(include *Step) source.Problems {
	var start Step
	isLoop := include.Task != nil && include.Loop != nil
	if last := chain(i.Steps, &start); last != &start && !isLoop {
		last.Next = include.Next
	}
	i.First = start.Next
	for _, s := range i.Steps {
		s.brought = i.Handlers
	}
	return link(i.Steps, i.Handlers, slices.Concat(include.Play.Handlers, include.broughtAround(), i.Handlers))
}

// broughtAround lists the handlers that came with the includes around a step.
func (s *Step) broughtAround() (handlers []*Step) {
	for ; s != nil; s = s.Parent {
		handlers = slices.Concat(s.brought, handlers)
	}
	return handlers
}

// link resolves the notifications of steps and of their own handlers, among all the handlers that they can see.
func link(steps, own, all []*Step) source.Problems {
	for _, s := range steps {
		collectRegisters(s)
	}
	return resolve(slices.Concat(steps, own), all)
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

func resolve(steps, handlers []*Step) (problems source.Problems) {
	for _, root := range steps {
		root.Walk(func(s *Step) {
			if s.Kind == TaskStep {
				problems = append(problems, resolveNotify(s, handlers)...)
			}
		})
	}
	return problems
}

func noteKeeper(task *Step) {
	if task.Kind != TaskStep || task.Dialect.Roles.Inline || task.Role == nil || task.Module == nil || task.Module.Keeper == nil {
		return
	}
	task.Role.HandlersKeep = task.Role.HandlersKeep || task.IsHandler()
	if !slices.Contains(task.Role.Keepers, task.Module.Keeper) {
		task.Role.Keepers = append(task.Role.Keepers, task.Module.Keeper)
	}
}

func resolveNotify(task *Step, handlers []*Step) (problems source.Problems) {
	for _, name := range task.NotifyNames {
		if task.Topics != nil {
			// This is only what a saved plan expects. The run finds the handlers for itself.
			task.Notify = append(task.Notify, Notified(handlers, name)...)
			continue
		}
		found := answering(handlers, name, task.Role)
		if len(found) == 0 {
			problems = append(problems, UnknownHandler(handlers, name, task.NotifyWhere))
		}
		task.Notify = append(task.Notify, found...)
	}
	return problems
}

// answering lists the handlers that listen to a name, and the one that has it. That of the task's own role is preferred.
func answering(handlers []*Step, name string, own *Role) (found []*Step) {
	var named *Step
	for _, handler := range handlers {
		if slices.Contains(handler.Listen, name) {
			found = append(found, handler)
			continue
		}
		hasName := handler.Name == name || handler.RoleName()+" : "+handler.Name == name
		if hasName && (named == nil || named.Role != own) {
			named = handler
		}
	}
	if named != nil {
		found = append(found, named)
	}
	return found
}
