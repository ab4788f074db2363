package files

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// withDiff gives a module's result the key diff, if there is one.
func withDiff(m *module.Module) *module.Module {
	return afterPlan(m, func(c *module.Call, result *module.Result) {
		if len(result.Diffs) > 0 {
			result.Set("diff", lastDiff(c, result))
		}
	})
}

// withDiffList is withDiff for the modules whose diff Ansible gives as a list, which may be empty.
func withDiffList(m *module.Module) *module.Module {
	return afterPlan(m, func(c *module.Call, result *module.Result) {
		result.Set("diff", value.List())
		if len(result.Diffs) > 0 {
			result.Set("diff", value.List(lastDiff(c, result)))
		}
	})
}

func afterPlan(m *module.Module, amend func(*module.Call, *module.Result)) *module.Module {
	inner := m.Plan
	m.Results = append(m.Results, "diff")
	m.Plan = func(ctx context.Context, c *module.Call) (module.Plan, error) {
		plan, err := inner(ctx, c)
		amend(c, &plan.Result)
		return plan, err
	}
	return m
}

// lastDiff leaves out the old side of a file that gets a secret, since that may hold the old secret.
func lastDiff(c *module.Call, result *module.Result) value.Value {
	diff := result.Diffs[len(result.Diffs)-1]
	if c.Env.Secrets().Hide(diff.After) != diff.After {
		diff.Before = value.Mask
	}
	return diffValue(diff, diff.Name)
}

func diffValue(diff module.Diff, oldName string) value.Value {
	return value.Object(map[string]value.Value{
		"before": value.String(diff.Before), "after": value.String(diff.After),
		"before_header": value.String(oldName), "after_header": value.String(diff.Name),
	})
}
