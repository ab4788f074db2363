package modules

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"strings"
)

// treeEntry is one file, folder or link to put below a destination.
type treeEntry struct {
	name    string
	kind    fs.FileMode
	mode    uint32
	link    string
	content content
	// implied is a folder that has no mode of its own.
	implied bool
}

func (e treeEntry) writing(how writing) writing {
	if e.implied {
		how.mode = ""
	} else if how.mode == "preserve" {
		how.mode = fmt.Sprintf("%04o", e.mode)
	}
	return how
}

// planTree puts entries, each after its folder, below dest. dirMode "preserve" gives folders their own modes.
func (c *Call) planTree(ctx context.Context, plan *Plan, dest string, entries []treeEntry, how writing, dirMode string) error {
	names, probes := make([]string, len(entries)), []Probe(nil)
	for i, entry := range entries {
		names[i] = cmp.Or(strings.TrimRight(child(dest, entry.name), "/"), "/")
		probes = append(probes, Stat(names[i]), sumProbe(names[i], "sha256"))
	}
	err := c.Host.Prefetch(ctx, probes...)
	how.makeParents = true
	for i := 0; i < len(entries) && err == nil; i++ {
		var at target
		if at, err = c.locate(ctx, names[i], false); err != nil {
			break
		}
		switch entry := entries[i]; {
		case entry.kind == fs.ModeDir && entry.name == "" && at.Exists:
		case entry.kind == fs.ModeDir:
			err = c.planDirectory(ctx, plan, at.path,
				entry.writing(writing{attributes: attributes{dirMode, how.owner, how.group}}).attributes)
		case entry.kind == fs.ModeSymlink && at.IsDir():
			err = fmt.Errorf("%s is a folder, and cannot become a link", at.path)
		case entry.kind == fs.ModeSymlink:
			err = c.planLink(ctx, plan, at, entry.link, how.attributes)
		case entry.kind == 0:
			err = c.planContent(ctx, plan, at, entry.content, entry.writing(how))
		}
	}
	return err
}
