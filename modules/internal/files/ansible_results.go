package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// A reword turns a plan's result and error into those that Ansible gives, since its tasks read messages and keys.
type reword func(ctx context.Context, c *module.Call, plan *module.Plan, err error) error

// withAnsibleResults applies the rewords to the tasks that were written for Ansible.
func withAnsibleResults(m *module.Module, rewords ...reword) *module.Module {
	inner := m.Plan
	m.Plan = func(ctx context.Context, c *module.Call) (module.Plan, error) {
		plan, err := inner(ctx, c)
		for i := 0; i < len(rewords) && c.Ansible && !transport.IsUnreachable(err) && !errors.Is(err, transport.ErrBecome); i++ {
			err = rewords[i](ctx, c, &plan, err)
		}
		return plan, err
	}
	return m
}

// diffValue leaves out the old side of a file that gets a secret, since that may hold the old secret.
func diffValue(c *module.Call, plan *module.Plan) value.Value {
	diff := module.Diff{Name: cmp.Or(c.Args.String("path"), c.Args.String("dest"))}
	if len(plan.Diffs) > 0 {
		diff = plan.Diffs[len(plan.Diffs)-1]
	}
	if c.Diff && c.Env.Secrets().Hide(diff.After) != diff.After {
		diff.Before = value.Mask
	}
	return value.Object(map[string]value.Value{
		"before": value.String(diff.Before), "after": value.String(diff.After),
		"before_header": value.String(diff.Name), "after_header": value.String(diff.Name),
	})
}

func withDiff(_ context.Context, c *module.Call, plan *module.Plan, err error) error {
	if len(plan.Diffs) > 0 {
		plan.Set("diff", diffValue(c, plan))
	}
	return err
}

func withDiffList(_ context.Context, c *module.Call, plan *module.Plan, err error) error {
	if plan.Set("diff", value.List()); len(plan.Diffs) > 0 {
		plan.Set("diff", value.List(diffValue(c, plan)))
	}
	return err
}

// editResult is for lineinfile, blockinfile and replace. noun is what the module calls a file that is missing.
func editResult(noun string) reword {
	return func(ctx context.Context, c *module.Call, plan *module.Plan, err error) error {
		name := c.Args.String("path")
		at, errLook := fileplan.Locate(ctx, c, name, true)
		absent := c.Args.String("state") == "absent"
		switch {
		case errLook != nil:
			return cmp.Or(err, errLook)
		case at.IsDir():
			plan.Set("rc", value.Int(256))
			return fmt.Errorf("Path %s is a directory !", name)
		case !at.Exists && !c.Args.Bool("create") && !absent:
			plan.Set("rc", value.Int(257))
			return module.Missingf("%s %s does not exist !", noun, name)
		case err != nil:
			return err
		case !at.Exists && absent:
			plan.Msg = "file not present"
		case plan.Changed && plan.Files[len(plan.Files)-1].Op == transport.SetAttrs:
			plan.Msg = "ownership, perms or SE linux context changed"
		}
		plan.SetText("msg", plan.Msg)
		return nil
	}
}

func blockResult(ctx context.Context, c *module.Call, plan *module.Plan, err error) error {
	at, _ := fileplan.Locate(ctx, c, c.Args.String("path"), true)
	switch {
	case err != nil || !plan.Changed:
	case !at.Exists:
		plan.Msg = "File created"
	case c.Args.String("state") == "absent" || c.Args.String("block") == "":
		plan.Msg = "Block removed"
	default:
		plan.Msg = "Block inserted"
	}
	return err
}

func slurpResult(ctx context.Context, c *module.Call, _ *module.Plan, err error) error {
	name := c.Args.String("src")
	switch at, _ := fileplan.Locate(ctx, c, name, true); {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("File is not readable: %s: %w", name, err)
	case errors.Is(err, fs.ErrNotExist):
		return module.Missingf("File not found: %s", name)
	case at.IsDir():
		return fmt.Errorf("Source is a directory and must be a file: %s", name)
	}
	return err
}

func fetchResult(ctx context.Context, c *module.Call, plan *module.Plan, err error) error {
	at, errLook := fileplan.Locate(ctx, c, c.Args.String("src"), true)
	switch {
	case errLook != nil || at.IsRegular():
		return err
	case at.IsDir():
		plan.Msg = "remote file is a directory, fetch cannot work on directories"
	case !at.Exists:
		plan.Msg = "the remote file does not exist, not transferring, ignored"
	}
	if plan.SetText("file", c.Args.String("src")); c.Args.Bool("fail_on_missing") && !at.Exists {
		return module.Missingf("the remote file does not exist: %s", at.Path)
	} else if c.Args.Bool("fail_on_missing") || plan.Msg == "" {
		return err
	}
	return nil
}

func unarchiveResult(_ context.Context, c *module.Call, plan *module.Plan, err error) error {
	if !c.Args.Bool("list_files") {
		delete(plan.Values, "files")
	}
	plan.Declined = err == nil && strings.HasPrefix(plan.Msg, "skipped")
	return err
}

// fileResult has the diff with or without --diff, as Ansible's does.
func fileResult(ctx context.Context, c *module.Call, plan *module.Plan, err error) error {
	name := cmp.Or(plan.Values["path"].AsString(), c.Args.String("path"))
	at, errLook := fileplan.Locate(ctx, c, name, false)
	state := wantedState(c.Args, at)
	switch {
	case errLook != nil:
		return cmp.Or(err, errLook)
	case err != nil && state == "file" && !at.IsLink() && !at.IsRegular() && !c.Args.Has("src"):
		return wrapLike(err, fmt.Sprintf("file (%s) is %s, cannot continue", name, fileplan.State(at.Info)))
	case err != nil:
		return err
	}
	var was module.Result
	var before, after value.MapBuilder
	fileplan.ReportInfo(&was, at.Info)
	before.Set("path", value.String(name))
	after.Set("path", value.String(name))
	was.SetText("src", at.Target)
	for _, pair := range [][2]string{{"state", "state"}, {"src", "src"}, {"mode", "mode"}, {"owner", "uid"}, {"group", "gid"}} {
		old, now := was.Values[pair[1]], plan.Values[pair[1]]
		if !old.IsNull() && !now.IsNull() && old.Text() != "" && !value.Equal(old, now) {
			before.Set(pair[0], old)
			after.Set(pair[0], now)
		}
	}
	plan.Set("diff", value.Object(map[string]value.Value{"before": before.Value(), "after": after.Value()}))
	return nil
}

// wrapLike gives an error other words, and keeps whether it is about something that is missing.
func wrapLike(err error, text string) error {
	if errors.Is(err, fs.ErrNotExist) {
		return module.Missing(text)
	}
	return errors.New(text)
}
