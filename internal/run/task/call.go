package task

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Call returns the call of a module for this task, with no Host and no Role yet. delegate is the result of Delegate.
func (t *Task) Call(args module.Args, delegate *Task, run module.Run) *module.Call {
	diff := t.evaluator.Options.Diff
	if t.Step.Task != nil && t.Step.Diff != nil {
		// A diff may show what the task means to hide, so one that cannot be told is off.
		diff, _ = t.Flag(t.Step.Diff, diff)
	}
	return &module.Call{
		Args: args, Hostname: delegate.Host.Name, InventoryHostname: t.Host.Name, Env: &moduleEnv{Run: run, task: t, delegate: delegate},
		Diff: diff, Handler: t.Step.IsHandler(), Where: t.Step.Where,
	}
}

// Role evaluates a role block's attributes.
func (t *Task) Role() (*module.Role, error) {
	role := t.Step.Role
	call := &module.Role{Name: role.Name, ID: role.Name, Block: t.Step.Where.String(), Host: t.Host.Name, Certain: true}
	for above := t.Step.Parent; above != nil; above = above.Parent {
		if above.Kind == playbook.RoleStep {
			call.Block += " from " + above.Where.String()
		}
	}
	var errID, errState error
	if role.ID != nil {
		call.ID, errID = t.Scope.Text(role.ID)
	}
	if role.State != nil {
		call.Absent, errState = eval.As(t.Scope, role.State, func(state value.Value) (bool, error) {
			if name := state.Text(); name != "present" && name != "absent" {
				return false, fmt.Errorf(`a role's state is "present" or "absent", not %q`, name)
			}
			return state.Text() == "absent", nil
		})
	}
	return call, errors.Join(errID, errState)
}

// moduleEnv implements module.Env. The cluster is that of the delegate, and all else is the task's own.
type moduleEnv struct {
	module.Run
	task, delegate *Task
	// templates keeps each template, since a module may plan twice, and a lookup in it must run once.
	templates once.Map[string, []byte]
}

func (e *moduleEnv) Variable(name string) (value.Value, error) {
	if name == "kubeconfig" || name == "kube_context" || name == "ansible_shell_executable" || strings.HasSuffix(name, "_interpreter") {
		return e.delegate.Scope.Optional(name)
	}
	return e.task.Scope.Optional(name)
}

func (e *moduleEnv) Files() *source.Files                 { return e.task.evaluator.Env.Files }
func (e *moduleEnv) Secrets() *secret.Set                 { return e.task.evaluator.Env.Secrets }
func (e *moduleEnv) ReadFile(path string) ([]byte, error) { return e.Files().Read(path) }

func (e *moduleEnv) TemplateWith(name string, settings map[string]string) ([]byte, error) {
	text, err := e.templates.Get(fmt.Sprintf("%q %q", name, settings), func() ([]byte, error) {
		return e.task.view().TemplateWith(name, settings)
	})
	return e.rendered(name, text, err)
}

func (e *moduleEnv) Template(name string) ([]byte, error) {
	text, err := e.templates.Get(name, func() ([]byte, error) { return e.task.view().Template(name) })
	return e.rendered(name, text, err)
}

func (e *moduleEnv) FindTemplate(name string) (string, error) {
	return e.Files().Find(e.task.Scope.Dirs("templates"), name)
}

func (e *moduleEnv) FindFile(name string) (string, error) {
	return e.Files().Find(e.task.Scope.Dirs("files"), name)
}

func (e *moduleEnv) Cluster() (kubeconfig, context string) {
	return e.task.evaluator.Options.Kubeconfig, e.task.evaluator.Options.Context
}

func (e *moduleEnv) IsLocal() bool {
	local, _ := e.delegate.IsLocal()
	return local
}

func (e *moduleEnv) Image(reference string) (string, error) {
	image, _ := e.task.Scope.Function("image")
	v, err := image([]value.Value{value.String(reference)}, nil)
	return v.Text(), err
}
