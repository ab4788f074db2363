package git

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
)

const (
	heads = "refs/heads/"
	tags  = "refs/tags/"
	// peeled ends the name under which ls-remote gives the commit of an annotated tag.
	peeled = "^{}"
)

// refs holds object ids by the full names of their refs.
type refs map[string]string

func parseRefs(listing string) refs {
	found := refs{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 {
			found[fields[1]] = fields[0]
		}
	}
	return found
}

// commitOf finds HEAD, a branch or a tag. Any other version comes back as it is.
func (r refs) commitOf(version string) (commit string, found bool) {
	if version == "HEAD" {
		commit = r["HEAD"]
	} else {
		commit = cmp.Or(r[heads+version], r[tags+version+peeled], r[tags+version])
	}
	return cmp.Or(commit, version), commit != ""
}

// listRemote asks once for all that the remote offers. In a checkout, its settings apply.
func (c *checkout) listRemote(ctx context.Context, dir string) error {
	out, err := c.Host.Consult(ctx, c.command(dir, "ls-remote", "--", c.url, "HEAD", heads+"*", tags+"*"))
	c.offered = parseRefs(string(out.Stdout))
	if err == nil && out.Status != 0 {
		// An earlier task may yet bring the repository, a key or git.
		return module.Missing(c.failure("ls-remote", out, nil).Error())
	}
	return err
}

// isBehind reports whether the remote has a branch or a tag that a fetch would bring or move.
func (c *checkout) isBehind(ctx context.Context) (bool, error) {
	listing, err := c.ask(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	have := parseRefs(listing)
	for name, id := range c.offered {
		if branch, isBranch := strings.CutPrefix(name, heads); isBranch {
			name = c.tracking(branch)
		}
		if name != "HEAD" && !strings.HasSuffix(name, peeled) && have[name] != id {
			return true, err
		}
	}
	return false, err
}
