package task

import (
	"errors"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Args evaluates the module's arguments. One that is null counts as not given.
func (t *Task) Args() (module.Args, error) {
	m := t.Step.Module
	args := make(module.Args, len(m.Args))
	var problems source.Problems
	for name, node := range t.Step.Args {
		arg, declared := m.Arg(name)
		v, err := t.Scope.Node(node)
		if err == nil && arg.Secret {
			v = t.evaluator.Env.Secrets.Mark(v)
		}
		if err == nil {
			v, err = arg.Convert(v, node.Where)
		}
		problems = append(problems, source.At(node.Where, err)...)
		if err == nil && (!v.IsNull() || !declared) {
			args[name] = v
		}
	}
	if problems == nil {
		problems = m.CheckGiven(t.Step.ModuleWhere, args.Has, func(name string) bool { return args.Has(name) && args[name].IsKnown() })
	}
	for _, arg := range m.Args {
		if !args.Has(arg.Name) && !arg.Default.IsNull() {
			args[arg.Name] = arg.Default
		}
	}
	slices.SortFunc(problems, func(a, b *source.Problem) int { return a.Where.Line - b.Where.Line })
	return args, problems.Err()
}

// Call returns the call of a module for this task, with no Host and no Role yet. delegate is the result of Delegate.
func (t *Task) Call(args module.Args, delegate *Task, run module.Run) *module.Call {
	return &module.Call{
		Args: args, Hostname: delegate.Host.Name, InventoryHostname: t.Host.Name, Env: &moduleEnv{run, t, delegate},
		Diff: t.evaluator.Options.Diff, Handler: t.Step.Task != nil && t.Step.IsHandler, Where: t.Step.Where,
	}
}

// TakeEffect sets the variables and adds the hosts that a module's result asks for.
func (t *Task) TakeEffect(result module.Result) {
	for name, fact := range result.Facts {
		if declared := t.resolver.Declaration(name); declared != nil {
			declared.Hide(value.Const(fact), t.evaluator.Env.Secrets)
		}
		t.Host.Set(fact, name)
	}
	for _, added := range result.AddHosts {
		t.evaluator.Vars.AddHost(added.Name, added.Groups, added.Vars)
		t.evaluator.Vars.AddParents(added.Groups, added.Parents)
	}
}

// UnknownFacts is what a task that sets variables leaves them as, when it is not known whether it runs or what it sets.
func (t *Task) UnknownFacts() map[string]value.Value {
	if !t.Step.Module.SetsVariables {
		return nil
	}
	facts := map[string]value.Value{}
	for name := range t.Step.Args {
		facts[name] = value.Unknown()
	}
	return facts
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
}

func (e *moduleEnv) Variable(name string) (value.Value, error) {
	if name == "kubeconfig" || name == "kube_context" {
		return e.delegate.Scope.Optional(name)
	}
	return e.task.Scope.Optional(name)
}

func (e *moduleEnv) Template(name string) ([]byte, error) { return e.task.Scope.Template(name) }
func (e *moduleEnv) Files() *source.Files                 { return e.task.evaluator.Env.Files }
func (e *moduleEnv) Secrets() *secret.Set                 { return e.task.evaluator.Env.Secrets }
func (e *moduleEnv) ReadFile(path string) ([]byte, error) { return e.Files().Read(path) }

func (e *moduleEnv) TemplateWith(name string, settings map[string]string) ([]byte, error) {
	return e.task.Scope.TemplateWith(name, settings)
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
