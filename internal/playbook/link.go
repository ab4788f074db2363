package playbook

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/source"
)

// link resolves notifications, and chains the leaves for looking ahead.
func (l *Loader) link(play *Play) {
	var previous *Step
	var chain func(steps []*Step)
	chain = func(steps []*Step) {
		for _, s := range steps {
			if s.Kind == TaskStep || s.Kind == FlushStep {
				if previous != nil {
					previous.Next = s
				}
				previous = s
			}
			chain(s.Steps)
			chain(s.Always)
		}
	}
	chain(play.Steps)
	for _, root := range append([]*Step{play.Step}, play.Handlers...) {
		root.Walk(func(s *Step) {
			if s.Kind == TaskStep {
				l.resolveNotify(s)
			}
		})
	}
}

// resolveNotify prefers a handler of the task's own role to one of the same name elsewhere.
func (l *Loader) resolveNotify(task *Step) {
	for _, name := range task.notifyNames {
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
			l.problems = append(l.problems, source.Errorf(task.notifyRange, fmt.Sprintf("Unknown handler %q", name), "%s",
				cmp.Or(source.SuggestOrList(name, known), "This play has no handler.")))
		}
	}
}
