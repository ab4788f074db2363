package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func statModule() *module.Module {
	mentioned := &mentions{}
	return &module.Module{
		Name: "stat",
		Summary: "Describes a path: stat.exists, isreg, isdir, islnk, mode, size, uid, pw_name, mtime, checksum, lnk_target and more. " +
			"In HCL, times are whole seconds.",
		Args: []module.Arg{
			module.Path("path", "The path.").AsRequired().WithAlias("dest", "name"),
			module.Flag("follow", false, "Describe what a link points to."),
			module.Flag("get_checksum", true, "Add the checksum of a regular file."),
			checksumAlgorithmArg(),
			module.OptionalFlag("get_mime", "Add mimetype and charset, from the host's program file.").WithAlias("mime", "mime_type", "mime-type"),
			module.OptionalFlag("get_attributes", "Add attr_flags, attributes and version, from lsattr.").WithAlias("attr", "attributes"),
			module.OptionalFlag("get_selinux_context", "Add selinux_context."),
		},
		Results: []string{"stat"},
		Probes: func(c *module.Call) []module.Probe {
			if name := c.Args.String("path"); c.Args.Bool("get_checksum") {
				return []module.Probe{module.Stat(name), checksumProbe(c.Args, name)}
			}
			return []module.Probe{module.Stat(c.Args.String("path"))}
		},
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			if c.Ansible {
				mentioned.turnOnTools(c)
			}
			return planStat(ctx, c)
		},
	}
}

func checksumAlgorithmArg() module.Arg {
	return module.Choice("checksum_algorithm", "Which checksum.", "sha1", "md5", "sha224", "sha256", "sha384", "sha512").
		WithAlias("checksum", "checksum_algo")
}

func checksumProbe(a module.Args, name string) module.Probe {
	return module.Sum(name, a.String("checksum_algorithm"))
}

func planStat(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	name, errHome := c.Host.Expand(ctx, c.Args.String("path"))
	at, err := fileplan.Locate(ctx, c, name, c.Args.Bool("follow"))
	if err = cmp.Or(errHome, err); err != nil || !at.Exists {
		plan.Set("stat", value.Object(map[string]value.Value{"exists": value.Bool(false)}))
		return plan, err
	}
	fields := statFields(at)
	fields["path"] = value.String(name)
	for bit, key := range []string{"executable", "writeable", "readable"} {
		fields[key] = value.Bool(at.Access>>bit&1 == 1)
	}
	if at.IsRegular() && c.Args.Bool("get_checksum") {
		var sum string
		if sum, err = c.ReadText(ctx, checksumProbe(c.Args, at.Path)); sum != "" {
			fields["checksum"] = value.String(sum)
		}
	} else if at.IsLink() {
		end, _ := fileplan.Locate(ctx, c, at.Path, true)
		var resolved string
		resolved, err = c.ReadText(ctx, module.RealPath(at.Path))
		fields["lnk_target"], fields["lnk_source"] = value.String(at.Target), value.String(cmp.Or(resolved, path.Clean(end.Path)))
	}
	err = cmp.Or(err, addToolFields(ctx, c, name, fields))
	plan.Set("stat", value.Object(fields))
	return plan, err
}

func statFields(at fileplan.Target) map[string]value.Value {
	fields := map[string]value.Value{"path": value.String(at.Path), "mode": value.String(fmt.Sprintf("%04o", at.Mode))}
	for key, number := range map[string]int64{
		"size": at.Size, "uid": at.UID, "gid": at.GID, "mtime": at.MTime, "atime": at.ATime, "ctime": at.CTime, "inode": at.Inode,
		"nlink": at.Links, "dev": at.Dev, "blocks": at.Blocks, "block_size": at.BlockSize,
	} {
		fields[key] = value.Int(number)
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

// addToolFields adds what takes a program of its own, and so only when it is asked for.
func addToolFields(ctx context.Context, c *module.Call, name string, fields map[string]value.Value) (err error) {
	ask := func(words ...string) string {
		found, errLook := c.Host.Look(ctx, module.Query(append(words, "--", name)...))
		if err = cmp.Or(err, errLook); found.Status != 0 {
			return ""
		}
		return strings.TrimSpace(string(found.Output))
	}
	if c.Args.Bool(exactTimes) {
		words := append([]string{"stat", "-c", "%x %y %z"}, module.Only(c.Args.Bool("follow"), "-L")...)
		fractions := fraction.FindAllString(ask(words...), -1)
		for i, key := range module.Only(len(fractions) == 3, "atime", "mtime", "ctime") {
			part, _ := strconv.ParseFloat(fractions[i], 64)
			fields[key] = value.Float(fields[key].AsFloat() + part)
		}
	}
	if c.Args.Bool("get_mime") {
		kind, charset, known := strings.Cut(ask("file", "--brief", "--mime-type", "--mime-encoding"), "; charset=")
		if !known {
			kind, charset = "unknown", "unknown"
		}
		fields["mimetype"], fields["charset"] = value.String(kind), value.String(charset)
	}
	if c.Args.Bool("get_attributes") {
		words := append(strings.Fields(ask("lsattr", "-vd")), "", "")
		flags := strings.ReplaceAll(words[1], "-", "")
		fields["version"], fields["attr_flags"], fields["attributes"] = value.String(words[0]), value.String(flags), attributeNames(flags)
	}
	if c.Args.Bool("get_selinux_context") {
		fields["selinux_context"] = value.List(value.Null(), value.Null(), value.Null())
		if parts := strings.SplitN(ask("stat", "-c", "%C"), ":", 4); len(parts) > 2 {
			fields["selinux_context"] = value.Strings(parts)
		}
	}
	return err
}

var fraction = regexp.MustCompile(`\.\d+`)

func attributeNames(flags string) value.Value {
	known := map[rune]string{
		'A': "noatime", 'a': "append", 'c': "compressed", 'C': "nocow", 'd': "nodump", 'D': "dirsync", 'e': "extents", 'E': "encrypted",
		'h': "blocksize", 'i': "immutable", 'I': "indexed", 'j': "journalled", 'N': "inline", 's': "zero", 'S': "synchronous",
		't': "notail", 'T': "blockroot", 'u': "undelete",
	}
	var names []string
	for _, flag := range flags {
		if known[flag] != "" {
			names = append(names, known[flag])
		}
	}
	return value.Strings(names)
}
