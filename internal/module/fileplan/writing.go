package fileplan

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

// Writing is how a file is put in place.
type Writing struct {
	Attributes
	// IfWritten applies where Attributes is silent, and only to a file whose content is written or a folder that is made.
	IfWritten Attributes
	// Parents is for the folders that MakeParents makes.
	Parents                           Attributes
	Backup, MakeParents, KeepExisting bool
	// CreateEmpty makes a missing file even if an edit leaves it empty.
	CreateEmpty bool
	// ReplaceLink has an edit put a file in the place of a link, and leave alone what it points to.
	ReplaceLink bool

	validate []string
	encoding string
	// backupOf is the name that the task gave, if that is a link.
	backupOf string
	// editedFrom is the SHA-256 of the content that the write rests on, if it rests on any.
	editedFrom              string
	unsafe, parentIsPlanned bool
}

// SafetyArgs declares backup and validate.
func SafetyArgs() []module.Arg {
	return []module.Arg{
		module.Flag("backup", false, "Keep the old file beside it, under a name with the time."),
		module.Text("validate", "A command that must accept the new file before it is put in place; %s stands for its path.").
			WithCheck(func(v value.Value) error {
				if _, err := shlex.Split(v.AsString()); err != nil || v.AsString() != "" && !strings.Contains(v.AsString(), "%s") {
					return cmp.Or(err, fmt.Errorf("validate must contain %%s: %s", v.AsString()))
				}
				return nil
			}),
	}
}

// WritingOf reads the arguments that say how a file is put in place.
func WritingOf(a module.Args) Writing {
	how := Writing{Attributes: AttributesOf(a), Backup: a.Bool("backup"), encoding: a.String("encoding"), unsafe: a.Bool("unsafe_writes")}
	how.Parents = Attributes{Mode: ModeText(a["directory_mode"]), Owner: how.Owner, Group: how.Group}
	how.validate, _ = shlex.Split(strings.ReplaceAll(a.String("validate"), "%%", "%"))
	return how
}

// Placement finds where one file goes: at dest or, if that is a folder, under its own name in it.
func Placement(ctx context.Context, c *module.Call, name string) (Target, error) {
	dest := c.Args.String("dest")
	folder, err := Locate(ctx, c, dest, true)
	if err != nil {
		return folder, err
	}
	if folder.IsDir() || strings.HasSuffix(dest, "/") {
		if name == "" {
			return folder, fmt.Errorf("%s is a folder, and content needs the name of a file", dest)
		}
		dest = Child(dest, path.Base(name))
	}
	return Locate(ctx, c, dest, c.Args.Bool("follow"))
}

// PlanPlacement puts one file at its Placement, and reports as copy and template do.
func PlanPlacement(ctx context.Context, c *module.Call, at Target, want Content, how Writing) (plan module.Plan, err error) {
	how.MakeParents = strings.HasSuffix(c.Args.String("dest"), "/")
	how.KeepExisting = !c.Args.Bool("force")
	return PlanReported(ctx, c, at, want, how)
}

// PlanReported is PlanContent with the result that PlacementResults names.
func PlanReported(ctx context.Context, c *module.Call, at Target, want Content, how Writing) (plan module.Plan, err error) {
	err = PlanContent(ctx, c, &plan, at, want, how)
	if err == nil {
		err = ReportPath(ctx, c, &plan, at)
	}
	plan.SetText("dest", at.Path)
	plan.SetText("path", at.Path)
	plan.SetText("checksum", want.SHA1)
	plan.SetText("md5sum", want.MD5)
	return plan, err
}

// PlacementResults names the keys that PlanPlacement sets.
func PlacementResults() []string {
	return PathResults("dest", "path", "checksum", "md5sum", "backup_file")
}
