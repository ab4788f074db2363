package files

import (
	"context"
	"io/fs"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

// archiveTree applies the task's mode on top of each entry's own.
func archiveTree(ctx context.Context, c *module.Call, sources []sourceEntry, options tarOptions) ([]fileplan.TreeEntry, error) {
	_, umask, err := c.Host.Identity(ctx)
	if err != nil {
		return nil, err
	}
	keeps, err := keepsOwners(ctx, c, options)
	if err != nil {
		return nil, err
	}
	var entries []fileplan.TreeEntry
	for _, source := range sources {
		source = options.applyTo(source, uint32(umask))
		entry, err := source.unpacked(c.Args, options, uint32(umask))
		if err == nil && keeps {
			err = takeOwners(ctx, c, source, &entry.Want)
		}
		if err != nil {
			return nil, err
		}
		if options.keepsFolders && entry.Kind == fs.ModeDir {
			entry.IfWritten = entry.Want
			entry.Want = fileplan.AttributesOf(c.Args)
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

// unpacked is the entry as a part of an archive that is unpacked.
func (e sourceEntry) unpacked(a module.Args, options tarOptions, umask uint32) (entry fileplan.TreeEntry, err error) {
	entry = fileplan.TreeEntry{
		Name: e.name, Kind: e.kind, Link: e.link, Content: e.content, Want: fileplan.AttributesOf(a), KeepNewer: options.keepsNewer,
	}
	entry.Content.Private = true
	if e.kind == 0 && e.mtime >= 0 {
		entry.IfWritten.MTime = transport.Timestamp{Set: true, Now: options.touches, Unix: e.mtime}
	}
	if e.implied {
		entry.Want.Mode = ""
		return entry, nil
	}
	mode := e.mode
	if entry.Want.Mode != "" && entry.Want.Mode != "preserve" {
		mode, err = fileplan.ResolveMode(entry.Want.Mode, mode, e.kind == fs.ModeDir, umask)
	}
	entry.Want.Mode = fileplan.Octal(mode)
	return entry, err
}

func keepsOwners(ctx context.Context, c *module.Call, options tarOptions) (bool, error) {
	if !options.sameOwner {
		return false, nil
	}
	me, err := host.WhoAmI(ctx, c.Host)
	return me.UID == 0, err
}

// takeOwners fills in the owner and group that the task does not give.
func takeOwners(ctx context.Context, c *module.Call, source sourceEntry, want *fileplan.Attributes) (err error) {
	if want.Owner == "" {
		want.Owner, err = source.owner.onHost(ctx, c, "passwd")
	}
	if want.Group == "" && err == nil {
		want.Group, err = source.group.onHost(ctx, c, "group")
	}
	return err
}

// tarAccount is the owner or group of a tar's entry.
type tarAccount struct{ name, id string }

// onHost does as tar does for root: an account goes by its name if the host knows that, else by its id.
func (a tarAccount) onHost(ctx context.Context, c *module.Call, database string) (string, error) {
	if a.name == "" {
		return a.id, nil
	}
	_, id, err := host.Account(ctx, c.Host, database, a.name)
	if id < 0 {
		return a.id, err
	}
	return a.name, err
}
