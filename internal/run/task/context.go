package task

import "context"

// WithContext returns the task whose lookups and loops stop when ctx ends.
func (t *Task) WithContext(ctx context.Context) *Task {
	inner := *t
	inner.Scope = t.Scope.WithContext(ctx)
	return &inner
}
