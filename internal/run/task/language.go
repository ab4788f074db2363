package task

import (
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// These make moduleEnv a module.Language.

func (e *moduleEnv) Dirs(kind string) []string          { return e.task.Scope.Dirs(kind) }
func (e *moduleEnv) Definition(name string) *value.Node { return e.task.Scope.Definition(name) }
func (e *moduleEnv) Jobs() *module.Jobs                 { return &e.task.evaluator.Jobs }

// Scope is for an action plug-in, which sees all that the task does.
func (e *moduleEnv) Scope() *eval.Scope { return e.task.Scope }

func (e *moduleEnv) RoleDir() string {
	if e.task.Step.Role == nil {
		return ""
	}
	return e.task.Step.Role.Dir
}

func (e *moduleEnv) ReadVars(path string) (*value.Node, error) {
	node, problems := e.task.evaluator.Env.ReadVars(path)
	return node, problems.Err()
}

func (e *moduleEnv) Ask(question string, secret bool) (answer string, asked bool, err error) {
	if ask := e.task.evaluator.Ask; ask != nil {
		answer, err = ask(question, secret)
		return answer, true, err
	}
	return "", false, nil
}
