package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func statModule() *module.Module {
	return &module.Module{
		Name:    "stat",
		Summary: "Describes a path: stat.exists, isreg, isdir, islnk, mode, size, uid, pw_name, mtime, checksum, lnk_target and more.",
		Args: []module.Arg{
			module.Path("path", "The path.").AsRequired().WithAlias("dest", "name"),
			module.Flag("follow", false, "Describe what a link points to."),
			module.Flag("get_checksum", true, "Add the checksum of a regular file."),
			checksumAlgorithmArg(),
			module.Flag("get_mime", false, "Add mimetype and charset, from the host's program file.").
				WithAnsibleDefault(value.Bool(true)).WithAlias("mime", "mime_type", "mime-type"),
			module.Flag("get_attributes", false, "Add attr_flags, attributes and version, from lsattr.").
				WithAnsibleDefault(value.Bool(true)).WithAlias("attr", "attributes"),
			module.OptionalFlag("get_selinux_context", "Add selinux_context."),
		},
		Results: []string{"stat"},
		Probes:  statProbes,
		Plan:    planStat,
	}
}

func statProbes(c *module.Call) []module.Probe {
	name := c.Args.String("path")
	probes := []module.Probe{module.Stat(name), timesProbe(name)}
	if c.Args.Bool("get_checksum") {
		probes = append(probes, checksumProbe(c.Args, name))
	}
	for _, tool := range wantedTools(c.Args) {
		probes = append(probes, tool.probe(name))
	}
	return probes
}

func checksumAlgorithmArg() module.Arg {
	return module.Choice("checksum_algorithm", "Which checksum.", "sha1", "md5", "sha224", "sha256", "sha384", "sha512").
		WithAlias("checksum", "checksum_algo")
}

func checksumProbe(a module.Args, name string) module.Probe {
	return module.Sum(name, a.String("checksum_algorithm"))
}

func planStat(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	name, err := c.Host.Expand(ctx, c.Args.String("path"))
	if err != nil {
		return plan, err
	}
	at, err := fileplan.Locate(ctx, c, name, c.Args.Bool("follow"))
	if err != nil || !at.Exists {
		plan.Set("stat", value.Object(map[string]value.Value{"exists": value.Bool(false)}))
		return plan, err
	}
	times, err := c.ReadText(ctx, timesProbe(at.Path))
	if err != nil {
		return plan, err
	}
	fields := statFields(at, parseFractions(times))
	fields["path"] = value.String(name)
	for bit, key := range []string{"executable", "writeable", "readable"} {
		fields[key] = value.Bool(at.Access>>bit&1 == 1)
	}
	if err := addContentFields(ctx, c, at, fields); err != nil {
		return plan, err
	}
	err = addToolFields(ctx, c, name, fields)
	plan.Set("stat", value.Object(fields))
	return plan, err
}

// addContentFields adds a file's checksum, or where a link leads.
func addContentFields(ctx context.Context, c *module.Call, at fileplan.Target, fields map[string]value.Value) error {
	if at.IsLink() {
		end, _ := fileplan.Locate(ctx, c, at.Path, true)
		resolved, err := c.ReadText(ctx, module.RealPath(at.Path))
		fields["lnk_target"] = value.String(at.Target)
		fields["lnk_source"] = value.String(cmp.Or(resolved, path.Clean(end.Path)))
		return err
	}
	if !at.IsRegular() || !c.Args.Bool("get_checksum") {
		return nil
	}
	sum, err := c.ReadText(ctx, checksumProbe(c.Args, at.Path))
	if sum != "" {
		fields["checksum"] = value.String(sum)
	}
	return err
}

func statFields(at fileplan.Target, known fractions) map[string]value.Value {
	fields := map[string]value.Value{"path": value.String(at.Path), "mode": value.String(fmt.Sprintf("%04o", at.Mode))}
	for key, number := range map[string]int64{
		"size": at.Size, "uid": at.UID, "gid": at.GID, "inode": at.Inode,
		"nlink": at.Links, "dev": at.Dev, "blocks": at.Blocks, "block_size": at.BlockSize,
	} {
		fields[key] = value.Int(number)
	}
	for key, seconds := range map[string]int64{"atime": at.ATime, "mtime": at.MTime, "ctime": at.CTime} {
		fields[key] = value.Float(float64(seconds) + known[fileTime{at.Dev, at.Inode, key, seconds}])
	}
	for key, holds := range map[string]bool{
		"exists": true, "isreg": at.IsRegular(), "isdir": at.IsDir(), "islnk": at.IsLink(), "issock": at.Type == fs.ModeSocket,
		"isfifo": at.Type == fs.ModeNamedPipe, "isblk": at.Type == fs.ModeDevice, "ischr": at.Type&fs.ModeCharDevice != 0,
	} {
		fields[key] = value.Bool(holds)
	}
	for bit, key := range []string{"xoth", "woth", "roth", "xgrp", "wgrp", "rgrp", "xusr", "wusr", "rusr", "issticky", "isgid", "isuid"} {
		fields[key] = value.Bool(at.Mode>>bit&1 == 1)
	}
	for key, name := range map[string]string{"pw_name": at.Owner, "gr_name": at.Group} {
		if name != host.Unnamed {
			fields[key] = value.String(name)
		}
	}
	return fields
}
