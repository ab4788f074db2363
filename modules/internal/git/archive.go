package git

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
)

func archiveFormat(name string) string {
	return map[string]string{".zip": "zip", ".gz": "tar.gz", ".tar": "tar", ".tgz": "tgz"}[path.Ext(name)]
}

// archiveCommand has a script run git archive, which it finds in "$@". $0 is the archive.
func (c *checkout) archiveCommand(script string) module.Command {
	command := c.command(c.dest, slices.Concat([]string{"archive", "--format", archiveFormat(c.archive)},
		module.Only(c.Args.Has("archive_prefix"), "--prefix", c.Args.String("archive_prefix")), []string{c.version})...)
	command.Argv = slices.Concat([]string{"sh", "-c", script, c.archive}, command.Argv)
	return command
}

func (c *checkout) archiveDiffers(ctx context.Context) (bool, error) {
	if c.archive == "" {
		return false, nil
	}
	have, err := c.ReadText(ctx, module.Sum(c.archive, "sha256"))
	if err != nil || have == "" {
		return true, err
	}
	out, err := c.Host.Consult(ctx, c.archiveCommand(`"$@" | sha256sum`))
	return !strings.HasPrefix(string(out.Stdout), have), err
}

func (c *checkout) keepArchive(ctx context.Context, result *module.Result) error {
	const replace = `new=$0.$$; trap 'rm -f "$new"' EXIT; set -C; "$@" >"$new" && mv -f "$new" "$0"`
	differs, err := c.archiveDiffers(ctx)
	if err != nil || !differs {
		return err
	}
	out, err := c.Host.Run(ctx, c.Args.WithUmask(c.archiveCommand(replace)))
	if err := c.failure("archive", out, err); err != nil {
		return err
	}
	result.Changed = true
	return nil
}
