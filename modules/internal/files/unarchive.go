package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

func unarchiveModule() *module.Module {
	return &module.Module{
		Name: "unarchive",
		Summary: "Unpacks a zip or a tar (plain, gzip, bzip2, xz or zstd) into a folder. It is read on the control machine, " +
			"and only the files that differ are written. dest keeps its own mode. " +
			"The owners in a tar are kept only in a YAML task that runs as root.",
		Args: append([]module.Arg{
			module.Path("src", "The archive, looked for in files/. With remote_src it may be an http or https URL.").AsRequired(),
			module.Path("dest", "The folder, which must exist.").AsRequired(),
			module.OptionalFlag("remote_src", "src is on the host."),
			module.OptionalFlag("copy", "The opposite of remote_src."),
			module.Path("creates", "Do nothing if this path exists.").OrEmpty(),
			module.Number("strip_components", "How many leading folders to take off each name."),
			module.CommaList("include", "The only entries or folders to unpack; they may be globs. Each must be in the archive."),
			module.CommaList("exclude", "Globs of entries or folders to leave out. In a tar they match at any depth."),
			module.CommaList("extra_opts", "Of tar's options: --strip-components, --transform, --exclude, --no-same-owner and --wildcards; "+
				"of unzip's, -j."),
			module.Flag("keep_newer", false, "Leave a file alone that is newer than the archive's."),
			module.Flag("list_files", false, "Give files as the archive spells and orders them."),
			module.Flag("validate_certs", true, "Check the certificate of an https server."),
			module.Ignored("io_buffer_size", "no archive is unpacked on the host."),
			decryptArg(),
		}, fileplan.AttributeArgs()...),
		Results: fileplan.PathResults("dest", "src", "files", "handler"),
		Check: func(c *module.Call) (err error) {
			if !isRemote(c.Args) {
				_, err = c.Env.FindFile(c.Args.String("src"))
			}
			_, errOptions := newSelection(c.Args)
			return cmp.Or(c.Args.AtMostOne("copy", "remote_src"), errOptions, err)
		},
		Plan: planUnarchive,
	}
}

func isRemote(a module.Args) bool { return a.Bool("remote_src") || a.Has("copy") && !a.Bool("copy") }

func planUnarchive(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	if plan.Msg, err = fileplan.Guarded(ctx, c); plan.Msg != "" || err != nil {
		return plan, err
	}
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err != nil || !dest.IsDir() {
		return plan, cmp.Or(err, module.Missingf("the folder %s does not exist", c.Args.String("dest")))
	}
	// The plan's changes read from this file, so it is closed when they are collected.
	store, errStore := fileplan.Spool()
	selection, err := newSelection(c.Args)
	if err = cmp.Or(errStore, err); err != nil {
		return plan, err
	}
	unpacked := &unpacker{selection: selection, store: store, index: map[string]int{}}
	if err := cmp.Or(withArchive(ctx, c, unpacked.read), selection.missing()); err != nil {
		return plan, fmt.Errorf("cannot unpack %s: %w", source.Redacted(c.Args.String("src")), err)
	}
	entries, err := archiveTree(ctx, c, unpacked.entries)
	if err = cmp.Or(err, refuseEscapes(ctx, c, dest.Path, entries)); err != nil {
		return plan, err
	}
	plan.SetText("dest", dest.Path)
	plan.SetText("src", source.Redacted(c.Args.String("src")))
	plan.SetText("handler", unpacked.handler)
	if plan.Set("files", value.Strings(unpacked.listed)); !c.Args.Bool("list_files") {
		plan.Set("files", value.Strings(slices.Sorted(maps.Keys(unpacked.index))))
	}
	err = cmp.Or(fileplan.PlanTree(ctx, c, &plan, dest.Path, entries, fileplan.WritingOf(c.Args)), fileplan.ReportPath(ctx, c, &plan, dest))
	return plan, err
}

func withArchive(ctx context.Context, c *module.Call, use func(io.ReaderAt, int64) error) error {
	src := c.Args.String("src")
	if !isRemote(c.Args) {
		return withLocalArchive(c, use)
	}
	file, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer file.Close()
	if source.IsURL(src) {
		_, err = web.Download(ctx, c, src, file)
	} else if at, errFind := fileplan.RegularFile(ctx, c, src); errFind != nil {
		err = errFind
	} else {
		err = c.Host.Download(ctx, at.Path, file)
	}
	size, errSize := file.Seek(0, io.SeekEnd)
	if err = cmp.Or(err, errSize); err != nil {
		return err
	}
	return use(file, size)
}

func withLocalArchive(c *module.Call, use func(io.ReaderAt, int64) error) error {
	name, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return err
	}
	if decrypts(c.Args) && fileplan.StartsAsVault(func() (io.ReadCloser, error) { return c.Env.Files().Open(name) }) {
		data, err := c.Env.ReadFile(name)
		if err != nil {
			return err
		}
		return use(bytes.NewReader(data), int64(len(data)))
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

// refuseEscapes stops at a folder of the archive that is, on the host, a link to somewhere outside dest.
func refuseEscapes(ctx context.Context, c *module.Call, dest string, entries []fileplan.TreeEntry) error {
	var probes []module.Probe
	for _, entry := range entries {
		if entry.Kind == fs.ModeDir {
			probes = append(probes, module.Stat(fileplan.Child(dest, entry.Name)))
		}
	}
	if err := c.Host.Prefetch(ctx, append(probes, module.RealPath(dest))...); err != nil {
		return err
	}
	root, err := c.ReadText(ctx, module.RealPath(dest))
	for i := 0; i < len(probes) && err == nil; i++ {
		var at fileplan.Target
		if at, err = fileplan.Locate(ctx, c, probes[i].Subject, false); !at.IsLink() {
			continue
		}
		var end string
		if end, err = c.ReadText(ctx, module.RealPath(at.Path)); !strings.HasPrefix(fileplan.Child(end, ""), fileplan.Child(root, "")) {
			err = cmp.Or(err, fmt.Errorf("%s is a link that leads outside %s", at.Path, dest))
		}
	}
	return err
}
