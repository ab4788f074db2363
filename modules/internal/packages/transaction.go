package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// manager is a package manager, at work for one request.
type manager interface {
	list() module.Probe
	// listsAreDue says whether the request asks for a refresh now.
	listsAreDue(context.Context, *module.Result) (bool, error)
	refresh(context.Context, *module.Result) error
	// decide changes nothing. For a package that no list has, its error is a module.Missing.
	decide(ctx context.Context, have installed) (transaction, error)
	describe(result *module.Result, gone, come installed)
}

// transaction is what brings the packages to their state.
type transaction struct {
	// uploads are there while the commands run.
	uploads  []module.FileChange
	commands []module.Command
	// due names what will change. With unsure, more may.
	due    []string
	unsure bool
	// beyondList says that the commands change something which the list of packages does not show.
	beyondList bool
	diff       module.Diff
	// dependsOnLists says that fresh lists may make more due.
	dependsOnLists bool
	// refreshIsChange says that the task is about the lists alone, so it is changed if they are.
	refreshIsChange bool
}

func (t *transaction) run(words ...[]string) {
	t.commands = append(t.commands, module.Argv(slices.Concat(words...)...))
}

// packageTask is a request on its way through a manager.
type packageTask struct {
	request
	manager   manager
	before    installed
	refreshes bool
	transaction
}

// planWith decides on the lists that the host has. If it refreshes them, it decides once more.
func planWith(ctx context.Context, r request, m manager) (plan module.Plan, err error) {
	task := &packageTask{request: r, manager: m}
	task.before, err = listInstalled(ctx, r.Call, m.list())
	if err != nil {
		return plan, err
	}
	task.refreshes, err = m.listsAreDue(ctx, &plan.Result)
	if err != nil {
		return plan, err
	}
	m.describe(&plan.Result, nil, nil)
	task.transaction, err = m.decide(ctx, task.before)
	if task.refreshes && errors.Is(err, fs.ErrNotExist) && r.names() != nil {
		task.transaction, err = transaction{due: r.names()}, nil // Fresh lists may have it.
	}
	if err != nil || task.commands == nil && !task.refreshes {
		return plan, err
	}
	task.predict(&plan)
	plan.Act = task.act
	return plan, nil
}

func (task *packageTask) predict(plan *module.Plan) {
	switch {
	case task.due != nil:
		plan.Changed = true
		plan.Msg = task.state() + ": " + strings.Join(task.due, ", ")
		if task.diff.Before+task.diff.After != "" {
			task.AddDiff(&plan.Result, module.Diff{Name: "packages", Before: task.diff.Before, After: task.diff.After})
		}
	case task.unsure:
		plan.Unpredictable = true
	case task.refreshes:
		plan.Unpredictable = task.state() == "latest" || task.dependsOnLists || task.refreshIsChange
	default:
		plan.InCheckMode = func(context.Context) error { return nil } // Only the manager's own notes change.
	}
}

// act reports what has changed also when it fails half-way.
func (task *packageTask) act(ctx context.Context, result *module.Result) error {
	result.Changed = false
	errRun := task.refreshAndCarryOut(ctx, result)
	after, err := listInstalled(ctx, task.Call, task.manager.list())
	if err != nil {
		return cmp.Or(errRun, err)
	}
	task.manager.describe(result, task.before.without(after), after.without(task.before))
	listsChanged := task.refreshIsChange && result.Values["cache_updated"].IsTrue()
	othersChanged := task.beyondList && errRun == nil
	result.Changed = !slices.Equal(task.before, after) || listsChanged || othersChanged
	return errRun
}

func (task *packageTask) refreshAndCarryOut(ctx context.Context, result *module.Result) error {
	if task.refreshes {
		if err := task.manager.refresh(ctx, result); err != nil {
			return err
		}
		fresh, err := task.manager.decide(ctx, task.before)
		if err != nil {
			return err
		}
		task.transaction = fresh
	}
	return task.carryOut(ctx, task.Call, result)
}

func (t transaction) carryOut(ctx context.Context, c *module.Call, result *module.Result) (err error) {
	for _, upload := range t.uploads {
		if err := c.Host.Apply(ctx, upload); err != nil {
			return err
		}
		defer func() {
			errRemove := c.RunAll(ctx, module.Argv("rm", "-f", "--", upload.Path))
			err = cmp.Or(err, errRemove)
		}()
	}
	var stdout, stderr string
	for _, command := range t.commands {
		out, err := runOnceUnlocked(ctx, c, command)
		stdout += string(out.Stdout)
		stderr += string(out.Stderr)
		setOutput(result, "stdout", stdout)
		setOutput(result, "stderr", stderr)
		if err != nil {
			return err
		}
		if out.Status != 0 {
			result.Set("rc", value.Int(out.Status))
			return fmt.Errorf("the package manager exited with %d: %s", out.Status, c.LastWords(out))
		}
	}
	return nil
}

func setOutput(result *module.Result, stream, text string) {
	result.SetText(stream, text)
	result.Set(stream+"_lines", value.Strings(python.SplitLines(text, false)))
}
