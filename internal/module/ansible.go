package module

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Named finds a module by any of its names, with or without ansible.builtin or ansible.legacy. A later one overrides an earlier.
func Named(all []*Module, name string) *Module {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "ansible.builtin."), "ansible.legacy.")
	for _, m := range slices.Backward(all) {
		if m.Name == name || slices.Contains(m.Aliases, name) {
			return m
		}
	}
	return nil
}

// ForAnsible returns the module as a task that was written for Ansible uses it: its arguments have Ansible's defaults
// and are converted by Ansible's rules. The module itself cannot tell the languages apart.
func (m *Module) ForAnsible() *Module {
	adapted := *m
	adapted.Args = slices.Clone(m.Args)
	for i, arg := range m.Args {
		adapted.Args[i].coerces = true
		if !arg.AnsibleDefault.IsNull() {
			adapted.Args[i].Default = arg.AnsibleDefault
		}
	}
	adapted.RunsOnce = m.RunsOnce || m.RunsOnceInAnsible
	adapted.Plan = m.planForAnsible
	return &adapted
}

func (m *Module) planForAnsible(ctx context.Context, c *Call) (Plan, error) {
	if err := m.expandPaths(ctx, c); err != nil {
		return Plan{}, err
	}
	plan, err := m.Plan(ctx, c)
	if plan.Unpredictable && c.CheckMode && !c.CheckRun {
		// Under check_mode in a real run, the tasks that follow need a result that is known.
		plan.Changed = false
		plan.Declined = true
		plan.Msg = cmp.Or(plan.Msg, "Check mode is not supported for this task.")
		plan = Plan{Result: plan.Result}
	}
	return plan, err
}

// NotSupported is the error for something that Ansible can do and runner cannot. No ignore_errors lets it pass.
type NotSupported string

func (l NotSupported) Error() string { return string(l) }
func (l NotSupported) Unwrap() error { return errors.ErrUnsupported }

// NotSupportedf formats a NotSupported.
func NotSupportedf(format string, args ...any) error {
	return NotSupported(fmt.Sprintf(format, args...))
}
