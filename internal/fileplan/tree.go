package fileplan

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/runner/runner/internal/module"
)

// TreeEntry is one file, folder or link to put below a destination.
type TreeEntry struct {
	Name    string
	Kind    fs.FileMode
	Mode    uint32
	Link    string
	Content Content
	// implied is a folder that has no mode of its own.
	Implied bool
}

func (e TreeEntry) Writing(how Writing) Writing {
	if e.Implied {
		how.Mode = ""
	} else if how.Mode == "preserve" {
		how.Mode = fmt.Sprintf("%04o", e.Mode)
	}
	return how
}

// PlanTree puts entries, each after its folder, below dest. dirMode "preserve" gives folders their own modes.
func PlanTree(ctx context.Context, c *module.Call, plan *module.Plan, dest string, entries []TreeEntry, how Writing, dirMode string) error {
	names, probes := make([]string, len(entries)), []module.Probe(nil)
	for i, entry := range entries {
		names[i] = cmp.Or(strings.TrimRight(Child(dest, entry.Name), "/"), "/")
		probes = append(probes, module.Stat(names[i]), module.Sum(names[i], "sha256"))
	}
	err := c.Host.Prefetch(ctx, probes...)
	how.makeParents = true
	for i := 0; i < len(entries) && err == nil; i++ {
		var at Target
		if at, err = Locate(ctx, c, names[i], false); err != nil {
			break
		}
		switch entry := entries[i]; {
		case entry.Kind == fs.ModeDir && entry.Name == "" && at.Exists:
		case entry.Kind == fs.ModeDir:
			err = PlanDirectory(ctx, c, plan, at.Path,
				entry.Writing(Writing{Attributes: Attributes{dirMode, how.Owner, how.Group}}).Attributes)
		case entry.Kind == fs.ModeSymlink && at.IsDir():
			err = fmt.Errorf("%s is a folder, and cannot become a link", at.Path)
		case entry.Kind == fs.ModeSymlink:
			err = PlanLink(ctx, c, plan, at, entry.Link, how.Attributes)
		case entry.Kind == 0:
			err = PlanContent(ctx, c, plan, at, entry.Content, entry.Writing(how))
		}
	}
	return err
}
