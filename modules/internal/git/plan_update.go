package git

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// planUpdate reports whether there is anything to fetch or check out. That may be so with no change, as for a new tag.
func (c *checkout) planUpdate(ctx context.Context) (needed bool, err error) {
	if err := c.lookForModifications(ctx); err != nil {
		return false, err
	}
	if err := c.lookAtURL(ctx); err != nil {
		return false, err
	}
	if err := c.listRemote(ctx, c.dest); err != nil {
		return false, err
	}
	after, switchesBranch, err := c.target(ctx)
	if err != nil {
		return false, err
	}
	c.plan.SetText("after", after)
	if after != c.before {
		c.AddDiff(&c.plan.Result, module.Diff{Name: c.dest, Before: c.before + "\n", After: after + "\n"})
	}
	if after != c.before || c.isModified || c.changesURL {
		c.plan.Changed = true
	}
	if err := c.planUnfetched(ctx, after); err != nil {
		return false, err
	}
	isBehind, err := c.isBehind(ctx)
	return switchesBranch || isBehind || c.plan.Unpredictable || c.Args.Has("refspec") || c.Args.Bool("verify_commit"), err
}

// planUnfetched covers the submodules, and a version that only a refspec's fetch can tell.
func (c *checkout) planUnfetched(ctx context.Context, after string) error {
	submodules, err := c.submodules(ctx)
	tracks := submodules != "" && c.Args.Bool("track_submodules")
	if submodules.areOff() && !tracks {
		c.plan.Changed = true
	}
	namesCommit := strings.HasPrefix(after, c.version)
	mayMove := tracks || c.Args.Has("refspec") && !namesCommit
	c.plan.Unpredictable = mayMove && !c.plan.Changed
	return err
}

func (c *checkout) lookForModifications(ctx context.Context) error {
	if c.Args.Bool("bare") {
		return nil
	}
	status, err := c.ask(ctx, "status", "--porcelain")
	for line := range strings.Lines(status) {
		if !strings.HasPrefix(line, "??") {
			c.isModified = true
		}
	}
	if err != nil || !c.isModified {
		return err
	}
	c.plan.Msg = "Local modifications exist in the destination: " + c.dest
	if !c.Args.Bool("force") {
		return fmt.Errorf("%s (force=no).", c.plan.Msg) //nolint:staticcheck // Playbooks look for Ansible's words.
	}
	return nil
}

func (c *checkout) lookAtURL(ctx context.Context) error {
	have, err := c.askQuietly(ctx, "config", "--get", "remote."+c.remote+".url")
	if err != nil {
		return err
	}
	same, err := c.isSamePlace(ctx, have, c.url)
	c.changesURL = !same
	c.plan.Set("remote_url_changed", value.Bool(c.changesURL))
	return err
}

// target is the commit that HEAD will be at, as far as that can be told without fetching.
func (c *checkout) target(ctx context.Context) (commit string, switchesBranch bool, err error) {
	current, err := c.currentBranch(ctx)
	if err != nil {
		return "", false, err
	}
	if c.Args.Bool("bare") {
		return cmp.Or(c.offered[heads+current], c.before), false, nil
	}
	branch, err := c.wantedBranch(ctx)
	if err != nil {
		return "", false, err
	}
	commit, found := c.offered.commitOf(cmp.Or(branch, c.version))
	if found {
		return commit, branch != current, nil
	}
	if branch != "" {
		return c.keptBranch(ctx, branch, current)
	}
	known, err := c.localCommit(ctx, c.version)
	return cmp.Or(known, c.version), current != "" && current != c.version, err
}

// keptBranch is target for a branch that the remote no longer has. It stays at what was last fetched.
func (c *checkout) keptBranch(ctx context.Context, branch, current string) (commit string, switchesBranch bool, err error) {
	commit, err = c.localCommit(ctx, c.tracking(branch))
	if err == nil && commit == "" {
		err = fmt.Errorf("Could not determine remote revision for %s: %s has no branch %s", c.version, c.remote, branch)
	}
	return commit, branch != current, err
}

// submoduleStatus is what git submodule status prints. It is "" where the task has none to look after.
type submoduleStatus string

// areOff reports whether one is missing, or not at its recorded commit.
func (s submoduleStatus) areOff() bool {
	for line := range strings.Lines(string(s)) {
		if line[0] != ' ' {
			return true
		}
	}
	return false
}

func (c *checkout) submodules(ctx context.Context) (submoduleStatus, error) {
	if !c.Args.Bool("recursive") || c.Args.Bool("bare") {
		return "", nil
	}
	declared, err := c.exists(ctx, path.Join(c.dest, ".gitmodules"))
	if err != nil || !declared {
		return "", err
	}
	status, err := c.ask(ctx, "submodule", "status")
	return submoduleStatus(status), err
}
