package modules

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
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/transport"
)

// content is what a file should hold: bytes, a stream from the control machine, or a file on the host.
type content struct {
	data         []byte
	open         func() (io.ReadCloser, error)
	onHost       string
	size         int64
	sha256, sha1 string
}

func contentOf(data []byte) content {
	return content{
		data: data, size: int64(len(data)), sha256: fmt.Sprintf("%x", sha256.Sum256(data)), sha1: fmt.Sprintf("%x", sha1.Sum(data)),
	}
}

// streamed reads through once for the checksums, and keeps nothing.
func streamed(open func() (io.ReadCloser, error)) (content, error) {
	stream, err := open()
	if err != nil {
		return content{}, err
	}
	defer stream.Close()
	long, short := sha256.New(), sha1.New()
	size, err := io.Copy(io.MultiWriter(long, short), stream)
	return content{open: open, size: size, sha256: hex.EncodeToString(long.Sum(nil)), sha1: hex.EncodeToString(short.Sum(nil))}, err
}

// writing is how a file is put in place.
type writing struct {
	attributes
	backup, makeParents, keepExisting bool
	validate                          string
}

func safetyArgs() []Arg {
	return []Arg{
		flag("backup", false, "Keep the old file beside it, under a name with the time."),
		text("validate", "A command that must accept the new file before it is put in place; %s stands for its path.").checked(func(v cty.Value) error {
			if _, err := shellquote.Split(v.AsString()); err != nil || !strings.Contains(v.AsString(), "%s") {
				return cmp.Or(err, errors.New("it must contain %s"))
			}
			return nil
		}),
	}
}

func (a Args) writing() writing {
	return writing{
		attributes: a.attributes(), backup: a.Bool("backup"), validate: a.String("validate"),
		keepExisting: a.Has("force") && !a.Bool("force"),
	}
}

func contentProbes(dest string) []Probe {
	return []Probe{Stat(dest), sumProbe(dest, "sha256"), Stat(parentOf(dest))}
}

// PlanFile plans for a file on the host to hold data. mode may be empty, to keep the file's own.
func (c *Call) PlanFile(ctx context.Context, path string, data []byte, mode string) (Plan, error) {
	var plan Plan
	at, err := c.locate(ctx, path, true)
	if err == nil {
		err = c.planContent(ctx, &plan, at, contentOf(data), writing{attributes: attributes{mode: mode}, makeParents: true})
	}
	return plan, err
}

func (c *Call) planContent(ctx context.Context, plan *Plan, at target, want content, how writing) error {
	switch {
	case at.Exists && how.keepExisting:
		return nil
	case at.IsRegular():
		sum, err := c.read(ctx, sumProbe(at.path, "sha256"))
		if err == nil && sum == "" && at.Mode&0o444 != 0 {
			_, err = c.read(ctx, Read(at.path)) // says why it cannot be read
		}
		if err != nil || sum == want.sha256 {
			return cmp.Or(err, c.planAttributes(ctx, plan, at, how.attributes))
		}
	case at.Exists && !at.IsLink():
		return fmt.Errorf("%s exists and is not a regular file", at.path)
	}
	return c.planWrite(ctx, plan, at, want, how)
}

func (c *Call) planWrite(ctx context.Context, plan *Plan, at target, want content, how writing) error {
	if !at.Exists {
		if err := c.needParent(ctx, plan, at.path, how.makeParents); err != nil {
			return err
		}
	}
	change := FileChange{
		Op: transport.Write, Path: at.path, Content: want.data, Open: want.open, Source: want.onHost, SHA256: want.sha256, Old: at.Info,
	}
	change.Validate, _ = shellquote.Split(how.validate)
	if how.backup && at.IsRegular() {
		change.Backup = fmt.Sprintf("%s.%d.%s~", at.path, time.Now().Nanosecond()/1000, time.Now().Format("2006-01-02@15:04:05"))
		plan.setText("backup_file", change.Backup)
	}
	if _, err := c.own(ctx, &change, at.Info, how.attributes); err != nil {
		return err
	}
	before, after, err := c.texts(ctx, at, want)
	c.planChange(plan, change, before, after)
	return err
}

func (c *Call) needParent(ctx context.Context, plan *Plan, name string, create bool) error {
	dir := parentOf(name)
	if slices.ContainsFunc(plan.Files, func(planned FileChange) bool { return planned.Op == transport.MakeDir && planned.Path == dir }) {
		return nil
	}
	parent, err := c.locate(ctx, dir, true)
	switch {
	case err != nil || parent.IsDir():
		return err
	case create:
		return c.planDirectory(ctx, plan, dir, attributes{})
	}
	return missingf("the folder %s does not exist", dir)
}

const maxDiff = 256 << 10

func (c *Call) texts(ctx context.Context, at target, want content) (before, after string, err error) {
	if !c.Diff {
		return "", "", nil
	}
	after = string(want.data)
	if want.onHost != "" && want.size <= maxDiff {
		after, err = c.read(ctx, Read(want.onHost))
	}
	if at.IsRegular() && at.Size <= maxDiff && err == nil {
		before, err = c.read(ctx, Read(at.path))
	}
	if both := before + after; at.Size > maxDiff || want.size > maxDiff || want.open != nil ||
		!utf8.ValidString(both) || strings.Contains(both, "\x00") {
		return fmt.Sprintf("(%d bytes)\n", at.Size), fmt.Sprintf("(%d bytes, binary or too large to show)\n", want.size), err
	}
	return before, after, err
}

// planPlacement puts one file at dest, or under its own name if dest is a folder.
func (c *Call) planPlacement(ctx context.Context, name string, want content, how writing) (Plan, error) {
	var plan Plan
	dest := c.Args.String("dest")
	folder, err := c.locate(ctx, dest, true)
	how.makeParents = strings.HasSuffix(dest, "/")
	if folder.IsDir() || how.makeParents {
		if name == "" {
			return plan, fmt.Errorf("%s is a folder, and content needs the name of a file", dest)
		}
		dest = child(dest, path.Base(name))
	}
	at, locateErr := c.locate(ctx, dest, c.Args.Bool("follow"))
	if err = cmp.Or(err, locateErr); err == nil {
		err = c.planContent(ctx, &plan, at, want, how)
	}
	plan.setText("dest", at.path)
	plan.setText("path", at.path)
	plan.setText("checksum", want.sha1)
	plan.Set("size", cty.NumberIntVal(want.size))
	return plan, err
}

func placementResults() []string { return []string{"dest", "path", "checksum", "size", "backup_file"} }
