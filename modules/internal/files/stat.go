package files

import (
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func statModule() *module.Module {
	sum := func(a module.Args, name string) module.Probe { return module.Sum(name, a.String("checksum_algorithm")) }
	return &module.Module{
		Name:    "stat",
		Summary: "Describes a path: stat.exists, isreg, isdir, islnk, mode, size, uid, pw_name, mtime, checksum, lnk_target and more.",
		Args: []module.Arg{
			module.Path("path", "The path.").AsRequired(),
			module.Flag("follow", false, "Describe what a link points to."),
			module.Flag("get_checksum", true, "Add the checksum of a regular file."),
			module.Choice("checksum_algorithm", "Which checksum.", "sha1", "md5", "sha256", "sha512"),
		},
		Results: []string{"stat"},
		Probes: func(c *module.Call) []module.Probe {
			if name := c.Args.String("path"); c.Args.Bool("get_checksum") {
				return []module.Probe{module.Stat(name), sum(c.Args, name)}
			}
			return []module.Probe{module.Stat(c.Args.String("path"))}
		},
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			at, err := fileplan.Locate(ctx, c, c.Args.String("path"), c.Args.Bool("follow"))
			fields := statFields(at)
			if err == nil && at.IsRegular() && c.Args.Bool("get_checksum") {
				fields["checksum"], err = c.ReadText(ctx, sum(c.Args, at.Path))
			} else if err == nil && at.IsLink() {
				end, _ := fileplan.Locate(ctx, c, at.Path, true)
				fields["lnk_target"] = at.Target
				fields["lnk_source"] = path.Clean(end.Path)
			}
			plan.Set("stat", value.FromGo(fields))
			return plan, err
		},
	}
}

func statFields(at fileplan.Target) map[string]any {
	if !at.Exists {
		return map[string]any{"exists": false}
	}
	fields := map[string]any{
		"exists": true, "path": at.Path, "mode": fmt.Sprintf("%04o", at.Mode), "size": at.Size, "uid": at.UID, "gid": at.GID,
		"pw_name": at.Owner, "gr_name": at.Group, "mtime": at.MTime, "atime": at.ATime, "ctime": at.CTime, "inode": at.Inode,
		"nlink": at.Links, "dev": at.Dev, "isreg": at.IsRegular(), "isdir": at.IsDir(), "islnk": at.IsLink(),
		"issock": at.Type == fs.ModeSocket, "isfifo": at.Type == fs.ModeNamedPipe, "isblk": at.Type == fs.ModeDevice,
		"ischr": at.Type&fs.ModeCharDevice != 0,
	}
	for bit, key := range []string{"xoth", "woth", "roth", "xgrp", "wgrp", "rgrp", "xusr", "wusr", "rusr", "issticky", "isgid", "isuid"} {
		fields[key] = at.Mode>>bit&1 == 1
	}
	return fields
}
