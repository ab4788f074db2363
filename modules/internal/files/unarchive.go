package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
			"and only the files that differ are written. dest keeps its own mode.",
		Args: append([]module.Arg{
			module.Path("src", "The archive, looked for in files/. With remote_src it may be an http or https URL.").AsRequired(),
			module.Path("dest", "The folder, which must exist.").AsRequired(),
			module.OptionalFlag("remote_src", "src is on the host."),
			module.OptionalFlag("copy", "The opposite of remote_src."),
			module.Path("creates", "Do nothing if this path exists.").OrEmpty(),
			module.Number("strip_components", "How many leading folders to take off each name."),
			module.CommaList("include", "The only entries or folders to unpack; they may be globs. Each must be in the archive."),
			module.CommaList("exclude", "Globs of entries or folders to leave out. In a tar they match at any depth."),
			module.CommaList("extra_opts", "Names of entries, and of tar's options: --strip-components, --transform, --one-top-level, "+
				"--exclude, --add-file, --wildcards, --[no-]anchored, --[no-]same-owner, --numeric-owner, --[no-]same-permissions, "+
				"--skip-old-files, --keep-newer-files, --overwrite and --touch; of unzip's, -j. Each counts for all patterns."),
			module.Flag("keep_newer", false, "Leave a file alone that is newer than the archive's."),
			module.Flag("same_owner", false, "As root, keep the owners that a tar names.").WithAnsibleDefault(value.Bool(true)),
			module.Flag("list_files", false, "Add files to the result: the entries, as the archive spells and orders them."),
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
	plan.Msg, err = fileplan.Guarded(ctx, c)
	if plan.Msg != "" || err != nil {
		plan.Declined = err == nil
		return plan, err
	}
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err != nil {
		return plan, err
	}
	if !dest.IsDir() {
		return plan, module.Missingf("the folder %s does not exist", c.Args.String("dest"))
	}
	src := source.Redacted(c.Args.String("src"))
	unpacked, err := unpack(ctx, c)
	if err != nil {
		return plan, fmt.Errorf("cannot unpack %s: %w", src, err)
	}
	entries, err := archiveTree(ctx, c, unpacked.entries, unpacked.selection.tarOptions)
	if err != nil {
		return plan, err
	}
	if err := refuseEscapes(ctx, c, dest.Path, entries); err != nil {
		return plan, err
	}
	plan.SetText("dest", dest.Path)
	plan.SetText("src", src)
	plan.SetText("handler", unpacked.handler)
	if c.Args.Bool("list_files") {
		plan.Set("files", value.Strings(unpacked.listed))
	}
	how := fileplan.WritingOf(c.Args)
	how.KeepExisting = unpacked.selection.keepsExisting
	if err := fileplan.PlanTree(ctx, c, &plan, dest.Path, entries, how); err != nil {
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, dest)
	return plan, err
}

func unpack(ctx context.Context, c *module.Call) (*unpacker, error) {
	selection, err := newSelection(c.Args)
	if err != nil {
		return nil, err
	}
	// The plan's changes read from this file, so it is closed only when they are collected as garbage.
	store, err := fileplan.Spool()
	if err != nil {
		return nil, err
	}
	unpacked := &unpacker{selection: selection, store: store, index: map[string]int{}}
	if isRemote(c.Args) {
		err = withRemoteArchive(ctx, c, unpacked.read)
	} else {
		err = withLocalArchive(c, unpacked.read)
	}
	if err != nil {
		return nil, err
	}
	return unpacked, selection.missing()
}

func withRemoteArchive(ctx context.Context, c *module.Call, use func(io.ReaderAt, int64) error) error {
	file, err := fileplan.Spool()
	if err != nil {
		return err
	}
	defer file.Close()
	if err := downloadArchive(ctx, c, file); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	return use(file, size)
}

func downloadArchive(ctx context.Context, c *module.Call, w io.Writer) error {
	src := c.Args.String("src")
	if source.IsURL(src) {
		_, err := web.Download(ctx, c, src, w)
		return err
	}
	at, err := fileplan.RegularFile(ctx, c, src)
	if err != nil {
		return err
	}
	return c.Host.Download(ctx, at.Path, w)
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
	if err != nil {
		return err
	}
	for _, probe := range probes {
		if err := refuseLinkOutside(ctx, c, probe.Subject, root); err != nil {
			return err
		}
	}
	return nil
}

func refuseLinkOutside(ctx context.Context, c *module.Call, name, root string) error {
	at, err := fileplan.Locate(ctx, c, name, false)
	if err != nil || !at.IsLink() {
		return err
	}
	end, err := c.ReadText(ctx, module.RealPath(at.Path))
	if err == nil && !strings.HasPrefix(fileplan.Child(end, ""), fileplan.Child(root, "")) {
		return fmt.Errorf("%s is a link that leads outside %s", at.Path, root)
	}
	return err
}
