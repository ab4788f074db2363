package fileplan

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// Content is what a file should hold: bytes, a stream from the control machine, or a file on the host.
type Content struct {
	data         []byte
	open         func() (io.ReadCloser, error)
	OnHost       string
	Size         int64
	SHA256, SHA1 string
}

// ContentOf is content that is in memory.
func ContentOf(data []byte) Content {
	return Content{
		data: data, Size: int64(len(data)), SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), SHA1: fmt.Sprintf("%x", sha1.Sum(data)),
	}
}

// Streamed reads through once for the checksums, and keeps nothing.
func Streamed(open func() (io.ReadCloser, error)) (Content, error) {
	stream, err := open()
	if err != nil {
		return Content{}, err
	}
	defer stream.Close()
	long, short := sha256.New(), sha1.New()
	size, err := io.Copy(io.MultiWriter(long, short), stream)
	return Content{open: open, Size: size, SHA256: hex.EncodeToString(long.Sum(nil)), SHA1: hex.EncodeToString(short.Sum(nil))}, err
}

// Writing is how a file is put in place.
type Writing struct {
	Attributes
	Backup, makeParents, keepExisting bool
	validate                          string
}

// SafetyArgs declares backup and validate.
func SafetyArgs() []module.Arg {
	return []module.Arg{
		module.Flag("backup", false, "Keep the old file beside it, under a name with the time."),
		module.Text("validate", "A command that must accept the new file before it is put in place; %s stands for its path.").WithCheck(func(v value.Value) error {
			if _, err := shellquote.Split(v.AsString()); err != nil || !strings.Contains(v.AsString(), "%s") {
				return cmp.Or(err, errors.New("it must contain %s"))
			}
			return nil
		}),
	}
}

// WritingOf reads the arguments that say how a file is put in place.
func WritingOf(a module.Args) Writing {
	return Writing{
		Attributes: AttributesOf(a), Backup: a.Bool("backup"), validate: a.String("validate"),
		keepExisting: a.Has("force") && !a.Bool("force"),
	}
}

// ContentProbes lists what writing dest will look at.
func ContentProbes(dest string) []module.Probe {
	return []module.Probe{module.Stat(dest), module.Sum(dest, "sha256"), module.Stat(ParentOf(dest))}
}

// PlanFile plans for a file on the host to hold data. mode may be empty, to keep the file's own.
func PlanFile(ctx context.Context, c *module.Call, path string, data []byte, mode string) (module.Plan, error) {
	var plan module.Plan
	at, err := Locate(ctx, c, path, true)
	if err == nil {
		err = PlanContent(ctx, c, &plan, at, ContentOf(data), Writing{Attributes: Attributes{Mode: mode}, makeParents: true})
	}
	return plan, err
}

// PlanContent plans for a file to hold want, with its attributes.
func PlanContent(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Content, how Writing) error {
	switch {
	case at.Exists && how.keepExisting:
		return nil
	case at.IsRegular():
		sum, err := c.ReadText(ctx, module.Sum(at.Path, "sha256"))
		if err == nil && sum == "" && at.Mode&0o444 != 0 {
			_, err = c.ReadText(ctx, module.Read(at.Path)) // says why it cannot be read
		}
		if err != nil || sum == want.SHA256 {
			return cmp.Or(err, PlanAttributes(ctx, c, plan, at, how.Attributes))
		}
	case at.Exists && !at.IsLink():
		return fmt.Errorf("%s exists and is not a regular file", at.Path)
	}
	return planWrite(ctx, c, plan, at, want, how)
}

func planWrite(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Content, how Writing) error {
	if !at.Exists {
		if err := NeedParent(ctx, c, plan, at.Path, how.makeParents); err != nil {
			return err
		}
	}
	change := module.FileChange{
		Op: transport.Write, Path: at.Path, Content: want.data, Open: want.open, Source: want.OnHost, SHA256: want.SHA256, Old: at.Info,
	}
	change.Validate, _ = shellquote.Split(how.validate)
	if how.Backup && at.IsRegular() {
		change.Backup = fmt.Sprintf("%s.%d.%s~", at.Path, time.Now().Nanosecond()/1000, time.Now().Format("2006-01-02@15:04:05"))
		plan.SetText("backup_file", change.Backup)
	}
	if _, err := Own(ctx, c, &change, at.Info, how.Attributes); err != nil {
		return err
	}
	before, after, err := texts(ctx, c, at, want)
	PlanChange(c, plan, change, before, after)
	return err
}

func NeedParent(ctx context.Context, c *module.Call, plan *module.Plan, name string, create bool) error {
	dir := ParentOf(name)
	if slices.ContainsFunc(plan.Files, func(planned module.FileChange) bool { return planned.Op == transport.MakeDir && planned.Path == dir }) {
		return nil
	}
	parent, err := Locate(ctx, c, dir, true)
	switch {
	case err != nil || parent.IsDir():
		return err
	case create:
		return PlanDirectory(ctx, c, plan, dir, Attributes{})
	}
	return module.Missingf("the folder %s does not exist", dir)
}

const maxDiff = 256 << 10

func texts(ctx context.Context, c *module.Call, at Target, want Content) (before, after string, err error) {
	if !c.Diff {
		return "", "", nil
	}
	after = string(want.data)
	if want.OnHost != "" && want.Size <= maxDiff {
		after, err = c.ReadText(ctx, module.Read(want.OnHost))
	}
	if at.IsRegular() && at.Size <= maxDiff && err == nil {
		before, err = c.ReadText(ctx, module.Read(at.Path))
	}
	if both := before + after; at.Size > maxDiff || want.Size > maxDiff || want.open != nil ||
		!utf8.ValidString(both) || strings.Contains(both, "\x00") {
		return fmt.Sprintf("(%d bytes)\n", at.Size), fmt.Sprintf("(%d bytes, binary or too large to show)\n", want.Size), err
	}
	return before, after, err
}

// PlanPlacement puts one file at dest, or under its own name if dest is a folder.
func PlanPlacement(ctx context.Context, c *module.Call, name string, want Content, how Writing) (module.Plan, error) {
	var plan module.Plan
	dest := c.Args.String("dest")
	folder, err := Locate(ctx, c, dest, true)
	how.makeParents = strings.HasSuffix(dest, "/")
	if folder.IsDir() || how.makeParents {
		if name == "" {
			return plan, fmt.Errorf("%s is a folder, and content needs the name of a file", dest)
		}
		dest = Child(dest, path.Base(name))
	}
	at, locateErr := Locate(ctx, c, dest, c.Args.Bool("follow"))
	if err = cmp.Or(err, locateErr); err == nil {
		err = PlanContent(ctx, c, &plan, at, want, how)
	}
	plan.SetText("dest", at.Path)
	plan.SetText("path", at.Path)
	plan.SetText("checksum", want.SHA1)
	plan.Set("size", value.Int(want.Size))
	return plan, err
}

// PlacementResults names the keys that PlanPlacement sets.
func PlacementResults() []string { return []string{"dest", "path", "checksum", "size", "backup_file"} }
