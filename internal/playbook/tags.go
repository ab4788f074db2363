package playbook

import (
	"slices"
)

// Selected applies -t and --skip-tags as Ansible does.
func (s *Step) Selected(only, skip []string) bool {
	if s.IsHandler() {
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

// TagEffect is all that Selected takes from the tags that a step passes on to those below it.
type TagEffect struct{ tagged, always, never, wanted, skipped bool }

// TagEffect is equal for two steps whose tags make no difference to what is selected below them.
func (s *Step) TagEffect(only, skip []string) TagEffect {
	has := func(tag string) bool { return slices.Contains(s.Tags, tag) }
	return TagEffect{
		tagged: len(s.Tags) > 0, always: has("always"), never: has("never"),
		wanted: slices.ContainsFunc(only, has), skipped: slices.ContainsFunc(skip, has),
	}
}

// Selection says whether tags leave any of the tasks below a step to run, and whether they leave out any that would otherwise run.
func (s *Step) Selection(only, skip []string) (some, narrowed bool) {
	s.Walk(func(inner *Step) {
		if inner.Kind == RepeatStep {
			some = true
		}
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
