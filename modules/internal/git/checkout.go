package git

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
)

// checkout is one task: its arguments with their paths filled in, and what it has found.
type checkout struct {
	*module.Call
	plan module.Plan

	program, url, remote, version  string
	dest, gitDir, archive, keyFile string
	env                            map[string]string

	offered                             refs
	before                              string
	isModified, changesURL, movesGitDir bool
}

func newCheckout(ctx context.Context, call *module.Call) (c *checkout, err error) {
	a := call.Args
	c = &checkout{Call: call, url: a.String("repo"), remote: a.String("remote"), version: cmp.Or(a.String("version"), "HEAD")}
	paths := map[string]*string{"dest": &c.dest, "separate_git_dir": &c.gitDir, "archive": &c.archive, "key_file": &c.keyFile}
	for name, into := range paths {
		*into, err = c.absolute(ctx, a.String(name))
		if err != nil {
			return nil, err
		}
	}
	c.program, err = c.Host.Expand(ctx, cmp.Or(a.String("executable"), "git"))
	if err == nil && strings.HasPrefix(c.url, "~") {
		c.url, err = c.Host.Expand(ctx, c.url)
	}
	if err != nil {
		return nil, err
	}
	if path.IsAbs(c.url) {
		c.url = "file://" + c.url // Otherwise git would pass over depth.
	}
	variables, err := c.Environment(ctx)
	c.env = map[string]string{"LC_ALL": "C", "LANGUAGE": "C", "GIT_OPTIONAL_LOCKS": "0", "GIT_SSH_COMMAND": c.sshCommand(variables)}
	return c, err
}

func (c *checkout) absolute(ctx context.Context, name string) (string, error) {
	name, err := c.Host.Expand(ctx, name)
	if err != nil || name == "" {
		return "", err
	}
	if path.IsAbs(name) {
		return path.Clean(name), nil
	}
	here, err := c.ReadText(ctx, module.RealPath("."))
	return path.Join(here, name), err
}

func (c *checkout) sshCommand(variables module.Environment) string {
	return strings.Join(slices.Concat(
		[]string{cmp.Or(variables["GIT_SSH"], variables["GIT_SSH_COMMAND"], "ssh"), variables["GIT_SSH_OPTS"], c.Args.String("ssh_opts")},
		module.Only(c.Args.Bool("accept_hostkey"), "-o StrictHostKeyChecking=no"),
		module.Only(c.Args.Bool("accept_newhostkey"), "-o StrictHostKeyChecking=accept-new"),
		[]string{"-o BatchMode=yes"},
		module.Only(c.keyFile != "", "-i", shlex.Quote(c.keyFile), "-o IdentitiesOnly=yes"),
	), " ")
}

func (c *checkout) command(dir string, words ...string) module.Command {
	return module.Command{Argv: append([]string{c.program}, words...), Dir: dir, Env: c.env}
}

func (c *checkout) failure(verb string, out module.Output, err error) error {
	switch {
	case err != nil || out.Status == 0:
		return err
	case out.Status == 127:
		return module.Missingf("Failed to find required executable %q", c.program)
	}
	return fmt.Errorf("git %s exited with %d: %s", verb, out.Status, c.LastWords(out))
}

// ask has git tell something about the checkout.
func (c *checkout) ask(ctx context.Context, words ...string) (string, error) {
	out, err := c.Host.Consult(ctx, c.command(c.dest, words...))
	return strings.TrimRight(string(out.Stdout), "\n"), c.failure(words[0], out, err)
}

// askQuietly is ask for a question with --quiet, whose answer is "" where git exits with 1.
func (c *checkout) askQuietly(ctx context.Context, words ...string) (string, error) {
	out, err := c.Host.Consult(ctx, c.command(c.dest, words...))
	if out.Status == 1 {
		return "", err
	}
	return strings.TrimSpace(string(out.Stdout)), c.failure(words[0], out, err)
}

func (c *checkout) run(ctx context.Context, words ...string) error {
	return c.runIn(ctx, c.dest, words...)
}

func (c *checkout) runIn(ctx context.Context, dir string, words ...string) error {
	out, err := c.Host.Run(ctx, c.Args.WithUmask(c.command(dir, words...)))
	return c.failure(words[0], out, err)
}

// localCommit is "" for a name that the checkout does not know.
func (c *checkout) localCommit(ctx context.Context, name string) (string, error) {
	return c.askQuietly(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// head is "HEAD" in a repository with no commit, as in Ansible.
func (c *checkout) head(ctx context.Context) (string, error) {
	commit, err := c.localCommit(ctx, "HEAD")
	return cmp.Or(commit, "HEAD"), err
}

// currentBranch is "" where HEAD is detached.
func (c *checkout) currentBranch(ctx context.Context) (string, error) {
	ref, err := c.askQuietly(ctx, "symbolic-ref", "--quiet", "HEAD")
	return strings.TrimPrefix(ref, heads), err
}

// wantedBranch is "" for a tag or a commit. HEAD stands for the branch that is checked out, or else for the remote's own.
func (c *checkout) wantedBranch(ctx context.Context) (string, error) {
	if c.version != "HEAD" && c.offered[heads+c.version] == "" {
		return "", nil
	}
	if c.version != "HEAD" {
		return c.version, nil
	}
	current, err := c.currentBranch(ctx)
	if err != nil || current != "" {
		return current, err
	}
	ref, err := c.askQuietly(ctx, "symbolic-ref", "--quiet", c.tracking("HEAD"))
	if err == nil && ref == "" {
		err = fmt.Errorf("%s is on no branch, and does not know the one of %s. Give version", c.dest, c.remote)
	}
	return strings.TrimPrefix(ref, c.tracking("")), err
}

// tracking names the checkout's copy of a branch of the remote.
func (c *checkout) tracking(branch string) string {
	if c.Args.Bool("bare") {
		return heads + branch
	}
	return "refs/remotes/" + c.remote + "/" + branch
}

func (c *checkout) exists(ctx context.Context, name string) (bool, error) {
	found, err := c.Host.Look(ctx, module.Stat(name))
	return found.Info.Exists, err
}

func (c *checkout) isSamePlace(ctx context.Context, a, b string) (bool, error) {
	if path.Clean(a) == path.Clean(b) || !path.IsAbs(a) || !path.IsAbs(b) {
		return path.Clean(a) == path.Clean(b), nil
	}
	realA, errA := c.ReadText(ctx, module.RealPath(a))
	realB, errB := c.ReadText(ctx, module.RealPath(b))
	return realA == realB && realA != "", cmp.Or(errA, errB)
}
