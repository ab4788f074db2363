package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func unarchiveModule(sources *sourceCache) *module.Module {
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
				"--skip-old-files, --keep-newer-files, --overwrite, --[no-]overwrite-dir and --touch; of unzip's, -j. Each counts for all patterns."),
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
		Probes: func(c *module.Call) []module.Probe { return append([]module.Probe{}, fileplan.GuardProbes(c)...) },
		Plan:   sources.planUnarchive,
	}
}

func isRemote(a module.Args) bool { return a.Bool("remote_src") || a.Has("copy") && !a.Bool("copy") }

func (s *sourceCache) planUnarchive(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	plan.Msg, err = fileplan.Guarded(ctx, c)
	if plan.Msg != "" || err != nil {
		plan.Declined = err == nil
		return plan, err
	}
	// With answers of its own, the task never has to unpack a second time.
	if err := prefetchForArchive(ctx, c); err != nil {
		return plan, err
	}
	dest, err := fileplan.Locate(ctx, c, c.Args.String("dest"), true)
	if err != nil {
		return plan, err
	}
	if !dest.IsDir() {
		return plan, module.Missingf("the folder %s does not exist", c.Args.String("dest"))
	}
	packed, err := s.findArchive(ctx, c)
	if err != nil {
		return plan, cannotUnpack(c, err)
	}
	defer packed.close()
	return planArchive(ctx, c, dest, packed)
}

func cannotUnpack(c *module.Call, err error) error {
	return fmt.Errorf("cannot unpack %s: %w", source.Redacted(c.Args.String("src")), err)
}

func prefetchForArchive(ctx context.Context, c *module.Call) error {
	dest, err := c.Host.Expand(ctx, c.Args.String("dest"))
	if err != nil {
		return err
	}
	probes := []module.Probe{module.Stat(dest)}
	if src := c.Args.String("src"); isRemote(c.Args) && !source.IsURL(src) {
		src, err = c.Host.Expand(ctx, src)
		if err != nil {
			return cannotUnpack(c, err)
		}
		probes = append(probes, module.Stat(src), module.Sum(src, "sha256"))
	}
	return c.Host.Prefetch(ctx, probes...)
}

// planArchive unpacks only if the host has no listing of the archive, or lacks the content of a file in it.
func planArchive(ctx context.Context, c *module.Call, dest fileplan.Target, packed *archive) (module.Plan, error) {
	remembered, err := recallListing(ctx, c, packed)
	if err != nil {
		return module.Plan{}, err
	}
	if remembered != nil {
		plan, err := planListing(ctx, c, dest, remembered)
		needsContent := slices.ContainsFunc(plan.Files, func(change module.FileChange) bool { return change.Op == transport.Write })
		if err == nil && !needsContent || transport.IsUnreachable(err) {
			return plan, err
		}
	}
	unpacked, err := packed.unpack()
	if err != nil {
		return module.Plan{}, cannotUnpack(c, err)
	}
	plan, err := planListing(ctx, c, dest, unpacked)
	if err == nil && remembered == nil {
		err = rememberListing(ctx, c, unpacked)
	}
	return plan, err
}

func planListing(ctx context.Context, c *module.Call, dest fileplan.Target, listed *listing) (plan module.Plan, err error) {
	selection, err := newSelection(c.Args)
	if err != nil {
		return plan, err
	}
	if err := c.Host.Prefetch(ctx, listingProbes(dest.Path, listed.entries, selection.tarOptions)...); err != nil {
		return plan, err
	}
	entries, err := archiveTree(ctx, c, listed.entries, selection.tarOptions)
	if err != nil {
		return plan, err
	}
	if err := refuseEscapes(ctx, c, dest.Path, entries); err != nil {
		return plan, err
	}
	plan.SetText("dest", dest.Path)
	plan.SetText("src", source.Redacted(c.Args.String("src")))
	plan.SetText("handler", listed.handler)
	if c.Args.Bool("list_files") {
		plan.Set("files", value.Strings(listed.spelt))
	}
	tree, err := fileplan.LookAtTree(ctx, c, dest.Path, entries)
	if err != nil {
		return plan, err
	}
	how := fileplan.WritingOf(c.Args)
	how.KeepExisting = selection.keepsExisting
	if err := tree.Plan(ctx, c, &plan, entries, how); err != nil {
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, dest)
	return plan, err
}

// listingProbes lists what archiveTree and refuseEscapes will look at.
func listingProbes(dest string, entries []sourceEntry, options tarOptions) []module.Probe {
	probes := []module.Probe{module.RealPath(dest)}
	accounts := map[module.Probe]bool{}
	for _, entry := range entries {
		if entry.kind == fs.ModeDir {
			probes = append(probes, module.Stat(fileplan.Child(dest, entry.name)))
		}
		if options.sameOwner && entry.owner.name != "" && entry.group.name != "" {
			accounts[host.AccountProbe("passwd", entry.owner.name)] = true
			accounts[host.AccountProbe("group", entry.group.name)] = true
		}
	}
	return slices.AppendSeq(probes, maps.Keys(accounts))
}

// refuseEscapes stops at a folder of the archive that is, on the host, a link to somewhere outside dest.
func refuseEscapes(ctx context.Context, c *module.Call, dest string, entries []fileplan.TreeEntry) error {
	root, err := c.ReadText(ctx, module.RealPath(dest))
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].Kind == fs.ModeDir {
			err = refuseLinkOutside(ctx, c, fileplan.Child(dest, entries[i].Name), root)
		}
	}
	return err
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
