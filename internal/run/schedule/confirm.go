package schedule

import (
	"cmp"

	"github.com/runner/runner/internal/playbook"
)

// isConfirmed asks the user, under --step. A role with a step that was declined has not run whole.
func (b *Batch) isConfirmed(step *playbook.Step) bool {
	confirm := b.scheduler.Confirm
	if confirm == nil || step.Kind == playbook.MetaStep {
		return true
	}
	name := cmp.Or(step.Name, step.Where.String())
	if role := step.RoleName(); role != "" {
		name = role + " : " + name
	}
	if confirm(name) {
		return true
	}
	b.state.roles.noteIncomplete(step, false)
	return false
}
