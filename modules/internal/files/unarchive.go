package files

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

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func unarchiveModule() *module.Module {
	return &module.Module{
		Name: "unarchive",
		Summary: "Unpacks a zip or a tar (plain, gzip, bzip2, xz or zstd) into a folder. It is read on the control machine, " +
			"and only the files that differ are written. Times and the archive's owners are not kept.",
		Args: append([]module.Arg{
			module.Path("src", "The archive, looked for in files/.").AsRequired(),
			module.Path("dest", "The folder, which must exist.").AsRequired(),
			module.Flag("remote_src", false, "src is on the host."),
			module.Path("creates", "Do nothing if this path exists."),
			module.Number("strip_components", "How many leading folders to take off each name."),
			module.TextList("include", "Globs of the only entries to unpack."),
			module.TextList("exclude", "Globs of entries to leave out."),
		}, fileplan.AttributeArgs()...),
		Results: []string{"dest", "files"},
		Check:   fileplan.CheckSource,
		Plan:    planUnarchive,
	}
}

func planUnarchive(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	if plan.Msg, err = fileplan.Guarded(ctx, c); plan.Msg != "" || err != nil {
		return plan, err
	}
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err != nil || !dest.IsDir() {
		return plan, cmp.Or(err, module.Missingf("the folder %s does not exist", c.Args.String("dest")))
	}
	// The plan's changes read from this file, so it is closed when they are collected.
	store, err := fileplan.Spool()
	if err != nil {
		return plan, err
	}
	unpacked := &unpacker{args: c.Args, store: store, index: map[string]int{}}
	if err := withArchive(ctx, c, unpacked.read); err != nil {
		return plan, fmt.Errorf("cannot unpack %s: %w", c.Args.String("src"), err)
	}
	if err := refuseEscapes(ctx, c, dest.Path, unpacked.entries); err != nil {
		return plan, err
	}
	how := fileplan.Writing{Attributes: fileplan.AttributesOf(c.Args)}
	how.Mode = cmp.Or(how.Mode, "preserve")
	plan.SetText("dest", dest.Path)
	plan.Set("files", value.Strings(slices.Sorted(maps.Keys(unpacked.index))))
	err = fileplan.PlanTree(ctx, c, &plan, dest.Path, unpacked.entries, how, how.Mode)
	return plan, err
}

func withArchive(ctx context.Context, c *module.Call, use func(io.ReaderAt, int64) error) error {
	src := c.Args.String("src")
	if !c.Args.Bool("remote_src") {
		name, err := c.Env.FindFile(src)
		if err != nil {
			return err
		}
		file, err := c.Env.Files().Open(name)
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
	at, err := fileplan.RegularFile(ctx, c, src)
	if err != nil {
		return err
	}
	file, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer file.Close()
	if err := c.Host.Download(ctx, at.Path, file); err != nil {
		return module.Missing(err.Error())
	}
	return use(file, at.Size)
}

// refuseEscapes stops at a folder of the archive that is, on the host, a link to somewhere outside dest.
func refuseEscapes(ctx context.Context, c *module.Call, dest string, entries []fileplan.TreeEntry) error {
	var probes []module.Probe
	for _, entry := range entries {
		if entry.Kind == fs.ModeDir {
			probes = append(probes, module.Stat(fileplan.Child(dest, entry.Name)))
		}
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return err
	}
	root, err := c.ReadText(ctx, module.Query("readlink", "-f", "--", dest))
	for i := 0; i < len(probes) && err == nil; i++ {
		var at fileplan.Target
		at, err = fileplan.Locate(ctx, c, probes[i].Subject, false)
		if !at.IsLink() {
			continue
		}
		var end string
		end, err = c.ReadText(ctx, module.Query("readlink", "-f", "--", at.Path))
		if !strings.HasPrefix(fileplan.Child(strings.TrimSuffix(end, "\n"), ""), fileplan.Child(strings.TrimSuffix(root, "\n"), "")) {
			err = cmp.Or(err, fmt.Errorf("%s is a link that leads outside %s", at.Path, dest))
		}
	}
	return err
}
