package git

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (c *checkout) depth() []string {
	return module.Only(c.Args.Int("depth") > 0, "--depth", c.Args.String("depth"))
}

func (c *checkout) clone(ctx context.Context, result *module.Result) error {
	parent := path.Dir(c.dest)
	if err := c.RunAll(ctx, c.Args.WithUmask(module.Argv("mkdir", "-p", parent))); err != nil {
		return err
	}
	if err := c.runIn(ctx, parent, c.cloneWords(result)...); err != nil {
		result.Changed = false
		return err
	}
	if c.Args.Bool("bare") && c.remote != "origin" {
		if err := c.run(ctx, "remote", "add", c.remote, c.url); err != nil {
			return err
		}
	}
	if c.Args.Has("refspec") {
		if err := c.run(ctx, slices.Concat([]string{"fetch"}, c.depth(), []string{c.remote, c.Args.String("refspec")})...); err != nil {
			return err
		}
	}
	if err := c.checkOut(ctx, result); err != nil {
		return err
	}
	return c.keepArchive(ctx, result)
}

func (c *checkout) cloneWords(result *module.Result) []string {
	a := c.Args
	_, isOffered := c.offered.commitOf(c.version)
	isNamed := isOffered && c.version != "HEAD"
	depth := c.depth()
	if depth != nil && !isNamed && c.version != "HEAD" && !a.Has("refspec") {
		depth = nil
		result.Warnings = append(result.Warnings, "depth is not used: it needs HEAD, a branch, a tag or a refspec")
	}
	takesOneBranch := a.Bool("single_branch") || depth != nil && !a.Has("refspec")
	return slices.Concat([]string{"clone"}, depth,
		module.Only(a.Bool("bare"), "--bare"),
		module.Only(!a.Bool("bare"), "--origin", c.remote),
		module.Only(a.Has("reference"), "--reference", a.String("reference")),
		module.Only(a.Bool("single_branch"), "--single-branch"),
		module.Only(isNamed && takesOneBranch, "--branch", c.version),
		module.Only(c.gitDir != "", "--separate-git-dir="+c.gitDir),
		[]string{"--", c.url, c.dest})
}

// update starts from no change, and notes each one that it makes.
func (c *checkout) update(ctx context.Context, result *module.Result) error {
	result.Changed = false
	for _, step := range []struct {
		needed bool
		words  []string
	}{
		{c.movesGitDir, []string{"init", "--separate-git-dir=" + c.gitDir}},
		{c.isModified, []string{"reset", "--hard", "HEAD"}},
		{c.changesURL, []string{"remote", "set-url", c.remote, c.url}},
	} {
		if !step.needed {
			continue
		}
		if err := c.run(ctx, step.words...); err != nil {
			return err
		}
		result.Changed = true
	}
	if !c.Args.Bool("update") {
		return c.keepArchive(ctx, result)
	}
	if err := c.fetch(ctx); err != nil {
		return err
	}
	if err := c.checkOut(ctx, result); err != nil {
		return err
	}
	return c.keepArchive(ctx, result)
}

func (c *checkout) fetch(ctx context.Context) error {
	words := slices.Concat([]string{"fetch"}, module.Only(c.Args.Bool("force"), "--force"))
	shallow, err := c.shallowRefspecs(ctx)
	if err != nil {
		return err
	}
	if shallow != nil {
		return c.run(ctx, slices.Concat(words, c.depth(), []string{c.remote}, shallow)...)
	}
	return c.run(ctx, slices.Concat(words,
		module.Only(!c.Args.Bool("bare"), "--tags"), []string{c.remote},
		module.Only(c.Args.Bool("bare"), "+"+heads+"*:"+heads+"*", "+"+tags+"*:"+tags+"*"),
		module.Only(c.Args.Has("refspec"), c.Args.String("refspec")))...)
}

// shallowRefspecs is nil where all has to be fetched: without depth, and for a commit.
func (c *checkout) shallowRefspecs(ctx context.Context) ([]string, error) {
	if c.depth() == nil {
		return nil, nil
	}
	if c.Args.Has("refspec") {
		return []string{c.Args.String("refspec")}, nil
	}
	branch, err := c.wantedBranch(ctx)
	if branch != "" {
		return []string{"+" + heads + branch + ":" + c.tracking(branch)}, err
	}
	return module.Only(c.offered[tags+c.version] != "", "+"+tags+c.version+":"+tags+c.version), err
}

// checkOut brings the working tree and its submodules to the version, which has been fetched.
func (c *checkout) checkOut(ctx context.Context, result *module.Result) error {
	if err := c.switchVersion(ctx); err != nil {
		return err
	}
	after, err := c.head(ctx)
	if err != nil {
		return err
	}
	result.SetText("after", after)
	if after != c.before {
		result.Changed = true
	}
	return c.updateSubmodules(ctx, result)
}

// switchVersion checks a signature first, so that an update leaves no commit in place that has failed the check.
func (c *checkout) switchVersion(ctx context.Context) error {
	if c.Args.Bool("bare") {
		return c.verify(ctx, c.version)
	}
	branch, err := c.wantedBranch(ctx)
	if err != nil {
		return err
	}
	if branch == "" {
		if err := c.verify(ctx, c.version); err != nil {
			return err
		}
		return c.run(ctx, "checkout", "--force", c.version, "--")
	}
	if err := c.verify(ctx, c.tracking(branch)); err != nil {
		return err
	}
	// As in Ansible, a branch that is checked out for the first time overwrites no untracked file.
	local, err := c.localCommit(ctx, heads+branch)
	if err != nil {
		return err
	}
	force := module.Only(local != "", "--force")
	return c.run(ctx, slices.Concat([]string{"checkout"}, force, []string{"-B", branch, c.tracking(branch), "--"})...)
}

var validSignature = regexp.MustCompile(`(?m)^\[GNUPG:\] VALIDSIG (\S+)`)

func (c *checkout) verify(ctx context.Context, name string) error {
	if !c.Args.Bool("verify_commit") {
		return nil
	}
	verb := "verify-commit"
	if c.offered[tags+name+peeled] != "" {
		verb = "verify-tag"
	}
	out, err := c.Host.Run(ctx, c.command(c.dest, verb, "--raw", name))
	if err != nil {
		return err
	}
	if out.Status != 0 {
		return fmt.Errorf("Failed to verify GPG signature of commit/tag %q", c.version)
	}
	signer := ""
	if found := validSignature.FindSubmatch(out.Stderr); found != nil {
		signer = string(found[1])
	}
	if allowed := c.Args.Strings("gpg_allowlist"); len(allowed) > 0 && !slices.Contains(allowed, signer) {
		return fmt.Errorf("The gpg_allowlist does not include the public key %q for this commit", signer)
	}
	return nil
}

func (c *checkout) updateSubmodules(ctx context.Context, result *module.Result) error {
	before, err := c.submodules(ctx)
	tracks := before != "" && c.Args.Bool("track_submodules")
	if err != nil || !before.areOff() && !tracks {
		return err
	}
	if err := c.run(ctx, "submodule", "sync"); err != nil {
		return err
	}
	errUpdate := c.run(ctx, slices.Concat([]string{"submodule", "update", "--init", "--recursive"},
		module.Only(tracks, "--remote"), module.Only(c.Args.Bool("force"), "--force"))...)
	after, err := c.submodules(ctx)
	if !slices.Equal(submoduleCommit.FindAllString(string(before), -1), submoduleCommit.FindAllString(string(after), -1)) {
		result.Changed = true
		result.Set("submodules_changed", value.Bool(true))
	}
	return cmp.Or(errUpdate, err)
}

// submoduleCommit leaves out the description at the end of a line, which a fetch may change.
var submoduleCommit = regexp.MustCompile(`(?m)^.[0-9a-f]+`)
