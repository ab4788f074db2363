package fileplan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// ContentProbes lists what writing dest will look at.
func ContentProbes(dest string) []module.Probe {
	return []module.Probe{module.Stat(dest), module.Sum(dest, "sha256"), module.Folder(ParentOf(dest))}
}

// PlanFile plans for a file on the host to hold data. mode may be empty, to keep the file's own.
func PlanFile(ctx context.Context, c *module.Call, path string, data []byte, mode string) (module.Plan, error) {
	var plan module.Plan
	at, err := Locate(ctx, c, path, true)
	if err == nil {
		err = PlanContent(ctx, c, &plan, at, ContentOf(data), Writing{Attributes: Attributes{Mode: mode}, MakeParents: true})
	}
	return plan, err
}

// PlanContent plans for a file to hold want, with its attributes.
func PlanContent(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Content, how Writing) error {
	switch {
	case at.Exists && how.KeepExisting:
		return nil
	case how.KeepExisting:
		how.editedFrom = ContentOf(nil).SHA256 // Another run may make the file first.
	case at.IsRegular():
		sum, err := sumOf(ctx, c, at)
		if err != nil {
			return err
		}
		if sum == want.SHA256 {
			return PlanAttributes(ctx, c, plan, at, how.Attributes)
		}
	case at.Exists && !at.IsLink():
		return fmt.Errorf("%s exists and is not a regular file", at.Path)
	}
	return planWrite(ctx, c, plan, at, want, how)
}

// sumOf is empty for a file whose mode lets nobody read it.
func sumOf(ctx context.Context, c *module.Call, at Target) (string, error) {
	sum, err := c.ReadText(ctx, module.Sum(at.Path, "sha256"))
	if err == nil && sum == "" && at.Mode&0o444 != 0 {
		_, err = c.ReadText(ctx, module.Read(at.Path)) // This says why it cannot be read.
	}
	return sum, err
}

func planWrite(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Content, how Writing) error {
	if !at.Exists && !how.parentIsPlanned {
		if err := PlanParent(ctx, c, plan, at.Path, how); err != nil {
			return err
		}
	}
	validate, err := expandWords(ctx, c, how.validate)
	if err != nil {
		return err
	}
	change := module.FileChange{
		Op: transport.Write, Path: at.Path, Content: want.data, Open: want.open, Source: want.OnHost, SHA256: want.SHA256, Size: want.Size,
		Old: at.Info, Validate: validate, UnsafeWrite: how.unsafe, EditedFrom: how.editedFrom,
	}
	if how.Backup && at.IsRegular() {
		now := time.Now()
		change.Backup = fmt.Sprintf("%s.%d.%s~", cmp.Or(how.backupOf, at.Path), now.Nanosecond()/1000, now.Format("2006-01-02@15:04:05"))
		plan.SetText("backup_file", change.Backup)
	}
	if _, err := Own(ctx, c, &change, at.Info, how.or(how.IfWritten)); err != nil {
		return err
	}
	before, after, err := texts(ctx, c, at, want)
	PlanChange(c, plan, change, before, after)
	return err
}

// expandWords fills in $NAME and a leading "~", as Ansible does for each command that a module runs.
func expandWords(ctx context.Context, c *module.Call, words []string) (expanded []string, err error) {
	var variables module.Environment
	if strings.Contains(strings.Join(words, ""), "$") {
		variables, err = c.Environment(ctx)
		if err != nil {
			return nil, err
		}
	}
	for _, word := range words {
		word, err = c.Host.Expand(ctx, variables.Expand(word))
		if err != nil {
			return nil, err
		}
		expanded = append(expanded, word)
	}
	return expanded, nil
}

// PlanParent is NeedParent for a path that is made by one of the plan's Files. In check mode a missing folder is left to the engine,
// which knows whether a step that it skipped may make the folder, and then shows the change.
func PlanParent(ctx context.Context, c *module.Call, plan *module.Plan, name string, how Writing) error {
	err := NeedParent(ctx, c, plan, name, how)
	if c.CheckMode && errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// NeedParent makes sure of the folder that a new path goes in.
func NeedParent(ctx context.Context, c *module.Call, plan *module.Plan, name string, how Writing) error {
	dir := ParentOf(name)
	makesIt := func(planned module.FileChange) bool { return planned.Op == transport.MakeDir && planned.Path == dir }
	if slices.ContainsFunc(plan.Files, makesIt) {
		return nil
	}
	if plain, err := isPlainFolder(ctx, c, dir); plain || err != nil {
		return err
	}
	parent, err := Locate(ctx, c, dir, true)
	switch {
	case err != nil || parent.IsDir():
		return err
	case how.MakeParents:
		return PlanDirectory(ctx, c, plan, dir, how.Parents)
	}
	return module.Missingf("the folder %s does not exist", dir)
}

// isPlainFolder is false for a link, and for a folder with setgid.
func isPlainFolder(ctx context.Context, c *module.Call, name string) (bool, error) {
	name, err := c.Host.Expand(ctx, name)
	if err != nil {
		return false, err
	}
	found, err := c.Host.Look(ctx, module.Folder(name))
	return found.Info.Exists, err
}

const maxDiff = 256 << 10

// texts returns the two sides of a file's diff.
func texts(ctx context.Context, c *module.Call, at Target, want Content) (before, after string, err error) {
	if !c.Diff {
		return "", "", nil
	}
	sizesOnly := func(why string) (string, string, error) {
		return fmt.Sprintf("(%d bytes)\n", at.Size), fmt.Sprintf("(%d bytes, %s)\n", want.Size, why), nil
	}
	if want.Private || want.OnHost != "" {
		return sizesOnly("not shown")
	}
	if at.Size > maxDiff || want.Size > maxDiff || want.open != nil {
		return sizesOnly("binary or too large to show")
	}
	if at.IsRegular() {
		before, err = c.ReadText(ctx, module.Read(at.Path))
		if err != nil {
			return "", "", err
		}
	}
	after = string(want.data)
	if !utf8.ValidString(before+after) || strings.Contains(before+after, "\x00") {
		return sizesOnly("binary or too large to show")
	}
	return before, after, nil
}
