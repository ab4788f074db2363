package packages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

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
}

func (t *transaction) run(words ...[]string) {
	t.commands = append(t.commands, module.Argv(slices.Concat(words...)...))
}

// planWith decides on the lists that the host has. If it refreshes them, it decides once more.
func planWith(ctx context.Context, r request, m manager, refusals ...error) (plan module.Plan, err error) {
	if err := cmp.Or(refusals...); err != nil {
		return plan, err
	}
	before, errList := listInstalled(ctx, r.Call, m.list())
	refresh, err := m.listsAreDue(ctx, &plan.Result)
	if err = cmp.Or(errList, err); err != nil {
		return plan, err
	}
	t, err := m.decide(ctx, before)
	if refresh && errors.Is(err, fs.ErrNotExist) && r.names() != nil {
		t, err = transaction{due: r.names()}, nil // Fresh lists may have it.
	}
	dependsOnLists := r.state() == "latest" || r.names() == nil && r.Args.Has("upgrade")
	refresh = refresh && (r.asAnsible || r.state() != "absent" && (t.due != nil || r.names() == nil || dependsOnLists))
	if m.describe(&plan.Result, nil, nil); err != nil || t.commands == nil && !refresh {
		return plan, err
	}
	if plan.Changed = t.due != nil; plan.Changed {
		plan.Msg = r.state() + ": " + strings.Join(t.due, ", ")
		if t.diff.Before+t.diff.After != "" {
			plan.Diffs = []module.Diff{{Name: "packages", Before: t.diff.Before, After: t.diff.After}}
		}
	}
	_, countsRefresh := plan.Values["cache_updated"]
	countsRefresh = countsRefresh && refresh && r.asAnsible && r.names() == nil && !r.Args.Has("deb") && !dependsOnLists
	if plan.Unpredictable = !plan.Changed && (t.unsure || refresh && dependsOnLists || countsRefresh); !plan.Changed && !refresh &&
		!t.unsure {
		plan.Rehearse = func(context.Context) error { return nil } // Only the manager's own notes change.
	}
	plan.Act = func(ctx context.Context, result *module.Result) (err error) {
		if result.Changed = false; refresh {
			if err = m.refresh(ctx, result); err == nil {
				t, err = m.decide(ctx, before)
			}
		}
		if err == nil {
			err = t.carryOut(ctx, r.Call, result)
		}
		after, errList := listInstalled(ctx, r.Call, m.list())
		if errList == nil {
			m.describe(result, before.without(after), after.without(before))
			result.Changed = !slices.Equal(before, after) || err == nil && t.beyondList || countsRefresh &&
				result.Values["cache_updated"].IsTrue()
		}
		return cmp.Or(err, errList)
	}
	return plan, nil
}

func (t transaction) carryOut(ctx context.Context, c *module.Call, result *module.Result) (err error) {
	for _, upload := range t.uploads {
		if err := c.Host.Apply(ctx, upload); err != nil {
			return err
		}
		defer func() { err = cmp.Or(err, c.RunAll(ctx, module.Argv("rm", "-f", "--", upload.Path))) }()
	}
	var stdout, stderr []byte
	for _, command := range t.commands {
		out, err := c.Host.Run(ctx, command)
		stdout, stderr = append(stdout, out.Stdout...), append(stderr, out.Stderr...)
		if setOutput(result, string(stdout), string(stderr)); err != nil {
			return err
		} else if out.Status != 0 {
			result.Set("rc", value.Int(out.Status))
			return fmt.Errorf("the package manager exited with %d: %s", out.Status, c.LastWords(out))
		}
	}
	return nil
}

func setOutput(result *module.Result, stdout, stderr string) {
	for key, text := range map[string]string{"stdout": stdout, "stderr": stderr} {
		result.SetText(key, text)
		result.Set(key+"_lines", value.Strings(strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })))
	}
}
