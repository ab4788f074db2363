package fileplan

import (
	"context"
	"io/fs"
	"strconv"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// PathResults names the keys that ReportPath sets, after others.
func PathResults(others ...string) []string {
	return append(others, "state", "mode", "owner", "group", "uid", "gid", "size")
}

// ReportPath describes a path in the result, as it will be once the plan is carried out.
func ReportPath(ctx context.Context, c *module.Call, plan *module.Plan, at Target) (err error) {
	info := at.Info
	for i := 0; i < len(plan.Files) && err == nil; i++ {
		if plan.Files[i].Path == at.Path {
			info, err = after(ctx, c, info, plan.Files[i])
		}
	}
	ReportInfo(&plan.Result, info)
	return err
}

// ReportInfo describes a path in the result, as it is.
func ReportInfo(result *module.Result, info transport.Info) {
	result.SetText("state", State(info))
	if info.Exists {
		result.SetAll(map[string]value.Value{
			"mode": value.String(Octal(info.Mode)), "size": value.Int(info.Size), "uid": value.Int(info.UID), "gid": value.Int(info.GID),
			"owner": value.String(nameOrID(info.Owner, info.UID)), "group": value.String(nameOrID(info.Group, info.GID)),
		})
	}
}

// State is Ansible's word for what is at a path.
func State(info transport.Info) string {
	switch {
	case !info.Exists:
		return "absent"
	case info.IsDir():
		return "directory"
	case info.IsLink():
		return "link"
	case info.Links > 1:
		return "hard"
	}
	return "file"
}

func nameOrID(name string, id int64) string {
	if name == host.Unnamed {
		return strconv.FormatInt(id, 10)
	}
	return name
}

func after(ctx context.Context, c *module.Call, info transport.Info, change module.FileChange) (_ transport.Info, err error) {
	switch {
	case change.Op == transport.Remove:
		return transport.Info{}, nil
	case change.Op == transport.HardLink:
		var source Target
		source, err = Locate(ctx, c, change.Source, false)
		info = source.Info
		info.Links++
	case !info.Exists || change.Op == transport.Symlink || change.Op == transport.Write && !info.IsRegular():
		info, err = created(ctx, c, change)
	}
	if change.Op == transport.Write {
		info.Size, info.Links = change.Size, 1
	}
	if change.HasMode {
		info.Mode = change.Mode
	}
	if err == nil && change.Owner != "" && change.Owner != info.Owner {
		info.Owner, info.UID, err = host.Account(ctx, c.Host, "passwd", change.Owner)
	}
	if err == nil && change.Group != "" && change.Group != info.Group {
		info.Group, info.GID, err = host.Account(ctx, c.Host, "group", change.Group)
	}
	return info, err
}

func created(ctx context.Context, c *module.Call, change module.FileChange) (transport.Info, error) {
	const setgid = 0o2000
	me, err := host.WhoAmI(ctx, c.Host)
	if err != nil {
		return transport.Info{}, err
	}
	info := transport.Info{Exists: true, Mode: change.Mode, UID: me.UID, GID: me.GID, Owner: me.User, Group: me.Group}
	var folder Target
	plain, err := isPlainFolder(ctx, c, ParentOf(change.Path))
	if !plain && err == nil {
		folder, err = Locate(ctx, c, ParentOf(change.Path), true)
	}
	if folder.Mode&setgid != 0 {
		info.GID, info.Group = folder.GID, folder.Group
	}
	switch change.Op {
	case transport.MakeDir:
		info.Type, info.Mode = fs.ModeDir, info.Mode|folder.Mode&setgid
	case transport.Symlink:
		info.Type, info.Mode, info.Size = fs.ModeSymlink, 0o777, int64(len(change.Source))
	}
	return info, err
}
