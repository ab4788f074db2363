package execute

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/dialect"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func TestWhichOutcomesAreJudgedAndTriedAgain(t *testing.T) {
	until := playbook.Verdict{Until: eval.Constant(value.Bool(false), source.Position{})}
	mayRetry := func(d dialect.Dialect, o task.Outcome) bool {
		step := &playbook.Step{Dialect: d, Task: &playbook.Task{Verdict: until}}
		return (&job{Job: schedule.Job{Step: step}, ctx: t.Context()}).mayRetry(o, 3)
	}
	for name, c := range map[string]struct {
		outcome                        task.Outcome
		judged, retried, retriedInYAML bool
	}{
		"a good result":            {task.Outcome{}, true, true, true},
		"a failure on the host":    {task.Failure(errors.New("no")), true, true, true},
		"a skip":                   {task.Skip(), false, false, false},
		"a mistake in the task":    {task.Failure(source.Errorf(source.Position{}, "wrong", "")), false, true, false},
		"a timeout":                {task.Failure(fmt.Errorf("%w after 1s", errTimeout)), false, true, true},
		"a refusal by sudo":        {task.Failure(transport.ErrBecome), false, true, true},
		"a host that is down":      {task.Failure(&transport.Unreachable{Err: errors.New("down")}), false, false, false},
		"something that we cannot": {task.Failure(errors.ErrUnsupported), true, false, false},
	} {
		assert.Equal(t, c.judged, hasResult(c.outcome), name)
		assert.Equal(t, c.retried, mayRetry(dialect.Dialect{}, c.outcome), name)
		assert.Equal(t, c.retriedInYAML, mayRetry(dialect.Ansible(jinja.Current), c.outcome), name)
	}
}
