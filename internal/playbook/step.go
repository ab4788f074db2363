package playbook

import (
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

// Dirs lists where the step looks for "templates" or "files".
func (s *Step) Dirs(kind string) (dirs []string) {
	for at := s; at != nil; at = at.Parent {
		if !slices.Contains(dirs, at.Dir) {
			dirs = append(dirs, source.Join(at.Dir, kind), at.Dir)
		}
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
