package task

import (
	"time"

	"github.com/runner/runner/internal/value"
)

// Poll is how often Ansible would ask after a task that has async.
func (t *Task) Poll() (time.Duration, error) {
	return optional(t, t.Step.Poll, 15*time.Second, value.Value.ToDuration)
}
