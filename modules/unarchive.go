package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

func (builtin) Unarchive() *Module {
	return &Module{
		Name: "unarchive",
		Summary: "Unpacks a zip or a tar (plain, gzip, bzip2, xz or zstd) into a folder. It is read on the control machine, " +
			"and only the files that differ are written. Times and the archive's owners are not kept.",
		Args: append([]Arg{
			pathArg("src", "The archive, looked for in files/.").required(),
			pathArg("dest", "The folder, which must exist.").required(),
			flag("remote_src", false, "src is on the host."),
			pathArg("creates", "Do nothing if this path exists."),
			number("strip_components", "How many leading folders to take off each name."),
			list("include", "Globs of the only entries to unpack."),
			list("exclude", "Globs of entries to leave out."),
		}, attributeArgs()...),
		Results: []string{"dest", "files"},
		Check:   checkSource,
		Plan:    planUnarchive,
	}
}

func planUnarchive(ctx context.Context, c *Call) (plan Plan, err error) {
	if plan.Msg, err = guarded(ctx, c); plan.Msg != "" || err != nil {
		return plan, err
	}
	dest, err := c.locate(ctx, c.Args.String("dest"), true)
	if err != nil || !dest.IsDir() {
		return plan, cmp.Or(err, missingf("the folder %s does not exist", c.Args.String("dest")))
	}
	// The plan's changes read from this file, so it is closed when they are collected.
	store, err := spool()
	if err != nil {
		return plan, err
	}
	unpacked := &unpacker{args: c.Args, store: store, index: map[string]int{}}
	if err := withArchive(ctx, c, unpacked.read); err != nil {
		return plan, fmt.Errorf("cannot unpack %s: %w", c.Args.String("src"), err)
	}
	if err := refuseEscapes(ctx, c, dest.path, unpacked.entries); err != nil {
		return plan, err
	}
	how := writing{attributes: c.Args.attributes()}
	how.mode = cmp.Or(how.mode, "preserve")
	plan.setText("dest", dest.path)
	plan.Set("files", value.Strings(slices.Sorted(maps.Keys(unpacked.index))))
	err = c.planTree(ctx, &plan, dest.path, unpacked.entries, how, how.mode)
	return plan, err
}

func withArchive(ctx context.Context, c *Call, use func(io.ReaderAt, int64) error) error {
	src := c.Args.String("src")
	if !c.Args.Bool("remote_src") {
		name, err := c.Env.FindFile(src)
		if err != nil {
			return err
		}
		file, err := c.builtinEnv().Files().Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil || info.IsDir() {
			return cmp.Or(err, errors.New("it is a folder"))
		}
		return use(file.(io.ReaderAt), info.Size())
	}
	at, err := c.regularFile(ctx, src)
	if err != nil {
		return err
	}
	file, err := spool()
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.Host.Download(ctx, at.path, file); err != nil {
		return missing(err.Error())
	}
	return use(file, at.Size)
}

// refuseEscapes stops at a folder of the archive that is, on the host, a link to somewhere outside dest.
func refuseEscapes(ctx context.Context, c *Call, dest string, entries []treeEntry) error {
	var probes []Probe
	for _, entry := range entries {
		if entry.kind == fs.ModeDir {
			probes = append(probes, Stat(child(dest, entry.name)))
		}
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return err
	}
	root, err := c.read(ctx, Query("readlink", "-f", "--", dest))
	for i := 0; i < len(probes) && err == nil; i++ {
		var at target
		at, err = c.locate(ctx, probes[i].Subject, false)
		if !at.IsLink() {
			continue
		}
		var end string
		end, err = c.read(ctx, Query("readlink", "-f", "--", at.path))
		if !strings.HasPrefix(child(strings.TrimSuffix(end, "\n"), ""), child(strings.TrimSuffix(root, "\n"), "")) {
			err = cmp.Or(err, fmt.Errorf("%s is a link that leads outside %s", at.path, dest))
		}
	}
	return err
}
