package task

import (
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/value"
)

// view is the scope of a task's conditions, arguments and templates. In Ansible, a connection variable that the host does not
// set tells of the delegate there. What says how to connect never reads this scope.
func (t *Task) view() *eval.Scope {
	if t.Step.Task == nil || t.Step.DelegateTo == nil || !t.Step.Dialect.Values.AllMagic {
		return t.Scope
	}
	// With, Again and the items of a loop each have another scope.
	if t.viewOf != t.Scope {
		t.viewOf = t.Scope
		t.delegateView = t.Scope.WithAll(t.delegatesConnection())
	}
	return t.delegateView
}

func (t *Task) delegatesConnection() map[string]value.Value {
	// A mistake in delegate_to is reported when the task is run, and not if it is skipped.
	delegate, _ := t.Delegate()
	values := map[string]value.Value{}
	if delegate == t {
		return values
	}
	for _, name := range []string{
		"ansible_connection", "ansible_host", "ansible_ssh_host", "ansible_user", "ansible_ssh_user", "ansible_port", "ansible_ssh_port",
	} {
		if len(t.resolver.Definitions(name)) > 0 {
			continue
		}
		if v, err := delegate.Scope.Optional(name); err == nil && !v.IsNull() {
			values[name] = v
		}
	}
	return values
}
