// Package git holds the module that checks out a repository with the host's git.
package git

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// Module declares it.
func Module() *module.Module {
	return &module.Module{
		Name:    "git",
		Summary: "Keeps a checkout of a repository at a version, with the host's git.",
		Args: []module.Arg{
			module.Text("repo", "The repository's address, or its path on the host.").WithAlias("name").AsRequired(),
			module.Path("dest", "The folder of the checkout.").OrEmpty(),
			module.Word("version", "A branch, a tag, a commit, or HEAD.").WithDefault("HEAD").OrEmpty(),
			module.Word("remote", "The name of the remote.").WithDefault("origin"),
			module.Word("refspec", "A further refspec to fetch, for a commit that no branch or tag has.").OrEmpty(),
			module.Text("reference", "A repository on the host to borrow objects from.").OrEmpty(),
			module.Flag("force", false, "Discard changes to tracked files, which otherwise fail the task."),
			module.Number("depth", "Fetch only this many commits."),
			module.Flag("clone", true, "Clone if there is no checkout yet."),
			module.Flag("update", true, "Update a checkout that is there."),
			module.Flag("verify_commit", false, "Check the signature of the commit or tag."),
			module.CommaList("gpg_allowlist", "The fingerprints of the keys that may have signed it.").WithAlias("gpg_whitelist"),
			module.Flag("accept_hostkey", false, "Do not check the SSH server's key."),
			module.Flag("accept_newhostkey", false, "Trust the key of an SSH server that is not yet known."),
			module.Path("key_file", "A private key on the host.").OrEmpty(),
			module.Text("ssh_opts", "Options for ssh."),
			module.Path("executable", "The git program.").OrEmpty(),
			module.Flag("bare", false, "Keep a repository with no working tree."),
			module.Flag("recursive", true, "Check out the submodules too."),
			module.Flag("single_branch", false, "Clone only one branch."),
			module.Flag("track_submodules", false, "Bring each submodule to the tip of its branch, not to the recorded commit."),
			module.Umask(),
			module.Path("archive", "Also keep the files in this archive: *.zip, *.tar, *.tar.gz or *.tgz.").OrEmpty(),
			module.Text("archive_prefix", "What each name in the archive starts with."),
			module.Path("separate_git_dir", "Where the repository is kept, instead of in .git.").OrEmpty(),
		},
		Results: []string{"before", "after", "remote_url_changed", "submodules_changed", "git_dir_before", "git_dir_now"},
		Check:   check,
		Plan:    plan,
	}
}

func check(c *module.Call) error {
	switch a := c.Args; {
	case !a.Has("dest") && a.Bool("clone"):
		return errors.New("the destination directory must be specified unless clone=no")
	case a.Has("separate_git_dir") && a.Bool("bare"):
		return errors.New("parameters are mutually exclusive: separate_git_dir|bare")
	case a.Bool("accept_hostkey") && a.Bool("accept_newhostkey"):
		return errors.New("parameters are mutually exclusive: accept_hostkey|accept_newhostkey")
	case a.Has("archive_prefix") && !a.Has("archive"):
		return errors.New("missing parameter(s) required by 'archive_prefix': archive")
	case a.Has("archive") && archiveFormat(a.String("archive")) == "":
		return fmt.Errorf("the archive %s must end in .zip, .tar, .tar.gz or .tgz", a.String("archive"))
	}
	return nil
}

func plan(ctx context.Context, call *module.Call) (module.Plan, error) {
	c, err := newCheckout(ctx, call)
	if err != nil {
		return module.Plan{}, err
	}
	exists, err := c.isCloned(ctx)
	switch {
	case err != nil:
	case !exists:
		err = c.planClone(ctx)
	default:
		err = c.planExisting(ctx)
	}
	if !c.plan.Changed && !c.plan.Unpredictable {
		// Fetching alone changes nothing that a later task of a check depends on.
		c.plan.InCheckMode = func(context.Context) error { return nil }
	}
	return c.plan, err
}

func (c *checkout) isCloned(ctx context.Context) (bool, error) {
	if c.dest == "" {
		return false, nil
	}
	if c.Args.Bool("bare") {
		return c.exists(ctx, path.Join(c.dest, "config"))
	}
	found, err := c.Host.Look(ctx, module.Stat(path.Join(c.dest, ".git")))
	if err != nil || found.Info.IsRegular() {
		return err == nil, err
	}
	return c.exists(ctx, path.Join(c.dest, ".git/config"))
}

func (c *checkout) planClone(ctx context.Context) error {
	if err := c.listRemote(ctx, ""); err != nil {
		return err
	}
	after, _ := c.offered.commitOf(c.version)
	c.plan.Changed = true
	c.plan.Set("before", value.Null())
	c.plan.SetText("after", after)
	c.AddDiff(&c.plan.Result, module.Diff{Name: c.dest, After: after + "\n"})
	if c.Args.Bool("clone") {
		c.plan.Act = c.clone
	}
	return nil
}

func (c *checkout) planExisting(ctx context.Context) (err error) {
	c.before, err = c.head(ctx)
	if err != nil {
		return err
	}
	c.plan.SetText("before", c.before)
	c.plan.SetText("after", c.before)
	if err := c.planGitDir(ctx); err != nil {
		return err
	}
	needsUpdate := false
	if c.Args.Bool("update") {
		needsUpdate, err = c.planUpdate(ctx)
	}
	if err == nil && !c.plan.Changed {
		c.plan.Changed, err = c.archiveDiffers(ctx)
	}
	if c.plan.Changed || needsUpdate {
		c.plan.Act = c.update
	}
	return err
}

func (c *checkout) planGitDir(ctx context.Context) error {
	if c.gitDir == "" {
		return nil
	}
	now, err := c.ask(ctx, "rev-parse", "--git-dir")
	if err != nil {
		return err
	}
	if !path.IsAbs(now) {
		now = path.Join(c.dest, now)
	}
	same, err := c.isSamePlace(ctx, now, c.gitDir)
	if err != nil || same {
		return err
	}
	taken, err := c.exists(ctx, c.gitDir)
	if taken {
		return fmt.Errorf("Separate-git-dir path %s already exists", c.gitDir)
	}
	c.movesGitDir = true
	c.plan.Changed = true
	c.plan.SetText("git_dir_before", now)
	c.plan.SetText("git_dir_now", c.gitDir)
	return err
}
