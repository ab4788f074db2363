package fileplan

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
)

// EditProbes lists what editing a file will look at.
func EditProbes(name string) []module.Probe {
	return []module.Probe{module.Stat(name), module.Read(name), module.Folder(ParentOf(name))}
}

// Edit returns a file's new text.
type Edit func(text string) (string, error)

// PlanEdit passes a file's text through edit. Without create, the file must exist.
// The write fails with transport.ErrChangedMeanwhile if the file is by then no longer as it was read.
func PlanEdit(ctx context.Context, c *module.Call, plan *module.Plan, name string, create bool, how Writing, edit Edit) error {
	at, err := Locate(ctx, c, name, true)
	switch {
	case err != nil:
		return err
	case !at.Exists && !create:
		return module.Missingf("%s does not exist", at.Path)
	case at.Exists && !at.IsRegular():
		return fmt.Errorf("%s is not a regular file", at.Path)
	}
	stored, err := c.ReadText(ctx, module.Read(at.Path))
	if err != nil {
		return err
	}
	before, err := Decode(stored, how.encoding)
	if err != nil {
		return err
	}
	after, err := edit(before)
	switch {
	case err != nil:
		return err
	case after != before || !at.Exists && how.CreateEmpty:
		how.editedFrom = fmt.Sprintf("%x", sha256.Sum256([]byte(stored)))
		return planEditedText(ctx, c, plan, name, at, after, how)
	case at.Exists:
		return PlanAttributes(ctx, c, plan, at, how.Attributes)
	}
	return nil
}

// planEditedText writes to at, which is where name leads.
func planEditedText(ctx context.Context, c *module.Call, plan *module.Plan, name string, at Target, text string, how Writing) error {
	data, err := Encode(text, how.encoding)
	if err != nil {
		return err
	}
	named, err := Locate(ctx, c, name, false)
	if err != nil {
		return err
	}
	how.MakeParents, how.Parents = true, Attributes{}
	how.backupOf = named.Path
	if how.ReplaceLink && named.IsLink() {
		if at.Exists {
			how.IfWritten.Mode = Octal(at.Mode)
		}
		at = named
	}
	return planWrite(ctx, c, plan, at, ContentOf(data), how)
}

// withLine adds a line at the end of text.
func withLine(text, line string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + line + "\n"
}

// SetEntry makes entry the one line for which is holds. An empty entry removes them all.
func SetEntry(text, entry string, is func(line string) bool, same func(line string) bool) string {
	var out strings.Builder
	placed := entry == ""
	for current := range strings.Lines(text) {
		switch trimmed := strings.TrimSpace(current); {
		case trimmed == "" || trimmed[0] == '#' || !is(trimmed):
			out.WriteString(current)
		case placed:
		case same(trimmed):
			out.WriteString(current)
			placed = true
		default:
			out.WriteString(entry + "\n")
			placed = true
		}
	}
	if placed {
		return out.String()
	}
	return withLine(out.String(), entry)
}

// InsertLines puts text before a line, and ends the line before it if that was the last and had no end.
func InsertLines(lines []string, at int, text ...string) []string {
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += "\n"
	}
	return slices.Insert(lines, at, text...)
}
