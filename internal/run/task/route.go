package task

import (
	"cmp"

	"github.com/runner/runner/internal/module"
)

func (e *moduleEnv) Route() (module.Route, error) {
	target, errTarget := e.task.Target()
	become, errBecome := e.task.Become(e.delegate)
	return module.Route{Target: target, Become: become, Delegated: e.delegate != e.task}, cmp.Or(errTarget, errBecome)
}

func (e *moduleEnv) Interpreter() string { return e.task.evaluator.Options.Interpreter }
