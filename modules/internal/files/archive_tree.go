package files

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// archiveTree applies the task's mode on top of each entry's own.
func archiveTree(ctx context.Context, c *module.Call, sources []sourceEntry) (entries []fileplan.TreeEntry, err error) {
	_, umask, err := c.Host.Identity(ctx)
	me, errWho := host.WhoAmI(ctx, c.Host)
	err = cmp.Or(err, errWho)
	keepsOwners := c.Ansible && me.UID == 0 && !slices.Contains(c.Args.Strings("extra_opts"), "--no-same-owner")
	for i := 0; i < len(sources) && err == nil; i++ {
		source, want := sources[i], fileplan.AttributesOf(c.Args)
		if source.implied {
			want.Mode = ""
		} else if want.Mode != "" && want.Mode != "preserve" {
			source.mode, err = fileplan.ResolveMode(want.Mode, source.mode, source.kind == fs.ModeDir, uint32(umask))
		}
		if keepsOwners && err == nil {
			err = takeOwners(ctx, c, source, &want)
		}
		entry := fileplan.TreeEntry{
			Name: source.name, Kind: source.kind, Link: source.link, Content: source.content, Want: want, KeepNewer: c.Args.Bool("keep_newer"),
		}
		if !source.implied {
			entry.Want.Mode = fileplan.Octal(source.mode)
		}
		if source.kind == 0 && source.mtime >= 0 {
			entry.IfWritten.MTime = transport.Timestamp{Set: true, Unix: source.mtime}
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// takeOwners does as tar does for root: an entry's owner goes by its name if the host knows that, else by its id.
func takeOwners(ctx context.Context, c *module.Call, source sourceEntry, want *fileplan.Attributes) (err error) {
	choose := func(database, given string, own [2]string) string {
		if given != "" || own[0] == "" {
			return cmp.Or(given, own[1])
		}
		_, id, errLook := host.Account(ctx, c.Host, database, own[0])
		if err = cmp.Or(err, errLook); id < 0 {
			return own[1]
		}
		return own[0]
	}
	want.Owner, want.Group = choose("passwd", want.Owner, source.owner), choose("group", want.Group, source.group)
	return err
}
