package execute

import (
	"time"

	"github.com/runner/runner/internal/task"
)

func (a *attempt) runAsync(time.Duration, bool) task.Outcome {
	return a.planAndAct(a.job.Step.Module.Plan)
}
