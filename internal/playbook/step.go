package playbook

import (
	"cmp"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Walk visits a step and all below it, in source order.
func (s *Step) Walk(visit func(*Step)) {
	visit(s)
	for _, part := range [][]*Step{s.Steps, s.Rescue, s.Always} {
		for _, inner := range part {
			inner.Walk(visit)
		}
	}
}

// RoleName is "" outside a role.
func (s *Step) RoleName() string {
	if s.Role == nil {
		return ""
	}
	return s.Role.Name
}

// Selected applies -t and --skip-tags as Ansible does.
func (s *Step) Selected(only, skip []string) bool {
	if s.Task != nil && s.IsHandler {
		return true
	}
	has := func(tag string) bool { return slices.Contains(s.Tags, tag) }
	matches := func(tag string) bool {
		switch tag {
		case "all":
			return !has("never")
		case "tagged":
			return len(s.Tags) > 0 && !has("never")
		case "untagged":
			return len(s.Tags) == 0
		}
		return has(tag)
	}
	if len(only) == 0 {
		only = []string{"all"}
	}
	if slices.Contains(skip, "all") {
		return has("always") && !slices.Contains(skip, "always")
	}
	return (has("always") || slices.ContainsFunc(only, matches)) && !slices.ContainsFunc(skip, matches)
}

// Dirs lists where the step looks for "templates", "files" or "vars".
func (s *Step) Dirs(kind string) (dirs []string) {
	add := func(dir string) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, source.Join(dir, kind), dir)
		}
	}
	for _, dir := range s.SearchPath {
		add(dir)
	}
	if s.Dialect.Values.SearchPathOnly {
		return dirs
	}
	for at := s; at != nil; at = at.Parent {
		if at.Kind == RoleStep && at.Role.Whole != "" {
			add(at.Role.Whole)
		}
		add(at.Dir)
	}
	if kind == "templates" {
		dirs = append(dirs, source.BuiltinPrefix+kind)
	}
	return dirs
}

// Inherited returns the nearest expression that the step or one around it has.
func (s *Step) Inherited(pick func(*Step) value.Expression) value.Expression {
	for ; s != nil; s = s.Parent {
		if e := pick(s); e != nil {
			return e
		}
	}
	return nil
}

// LoopVar is the name of the variable that holds a loop's item.
func (t *Task) LoopVar() string { return cmp.Or(t.LoopControl.Var, "item") }

// HasPolicy is false for a task whose Policy is the zero one, and whose name has no variables.
func (t *Task) HasPolicy() bool {
	return cmp.Or(t.Title, t.RunOnce, t.Throttle, t.AnyErrorsFatal) != nil
}

// Selection says whether tags leave any of the tasks below a step to run, and whether they leave out any that would otherwise run.
func (s *Step) Selection(only, skip []string) (some, narrowed bool) {
	s.Walk(func(inner *Step) {
		if inner.Kind == TaskStep || inner.Kind == IncludeStep {
			selected := inner.Selected(only, skip)
			some = some || selected
			narrowed = narrowed || !selected && inner.Selected(nil, nil)
		}
	})
	return some, narrowed
}

// AnySelected reports whether tags leave anything to do among some steps.
func AnySelected(steps []*Step, only, skip []string) bool {
	return slices.ContainsFunc(steps, func(s *Step) bool {
		switch s.Kind {
		case BlockStep, RoleStep, PhaseStep:
			inner := slices.Concat(s.Steps, s.Rescue, s.Always)
			if len(inner) > 0 {
				return AnySelected(inner, only, skip)
			}
		}
		return s.Selected(only, skip)
	})
}
