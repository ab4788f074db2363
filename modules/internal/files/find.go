package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func findModule() *module.Module {
	patterns := &module.Patterns{}
	measured := func(units string) func(value.Value) error {
		return func(v value.Value) error { _, err := measure(v.AsString(), units); return err }
	}
	return &module.Module{
		Name:    "find",
		Summary: "Lists what is in folders, in the order of the names. Each of files is as stat describes it.",
		Args: []module.Arg{
			module.CommaList("paths", "The folders. One that is missing goes to skipped_paths.").AsRequired().WithAlias("path", "name"),
			module.Anything("patterns", "A list of globs, of which a name must match one.").WithAlias("pattern"),
			module.Anything("excludes", "A list of globs, of which a name must match none.").WithAlias("exclude"),
			module.Flag("use_regex", false, "The patterns are regular expressions, for the start of the name."),
			module.Choice("file_type", "What to list.", "file", "directory", "link", "any"),
			module.Flag("recurse", false, "Look in folders within."),
			module.Flag("follow", false, "With recurse, look in folders behind links too."),
			module.Number("depth", "How many levels to look in."),
			module.Flag("hidden", false, "Include names that start with a dot."),
			module.Text("age", `At least this old, such as "2d" (s, m, h, d, w); with "-", at most.`).WithCheck(measured(ageUnits)),
			module.Choice("age_stamp", "Which time age looks at.", "mtime", "atime", "ctime"),
			module.Text("size", `At least this large, such as "1m" (b, k, m, g, t); with "-", at most.`).WithCheck(measured(sizeUnits)),
			fileplan.ModeArg("mode", "The mode that it must have."),
			module.Flag("exact_mode", true, "With false, any one bit of mode is enough."),
			patterns.Arg("contains", `With file_type "file", a pattern that a line must start with.`),
			module.Flag("read_whole_file", false, "Search the whole text for contains."),
			fileplan.EncodingArg("encoding", "The character set of the files, for contains."),
			module.Flag("get_checksum", false, "Add each regular file's checksum."),
			checksumAlgorithmArg(),
			module.Number("limit", "Stop at this many."),
		},
		Results: []string{"files", "matched", "examined", "skipped_paths"},
		Check: func(c *module.Call) error {
			if c.Args.Has("limit") && c.Args.Int("limit") < 1 {
				return errors.New("limit must be 1 or more")
			}
			_, err := newFindFilter(patterns, c.Args)
			return err
		},
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			filter, err := newFindFilter(patterns, c.Args)
			if err != nil {
				return module.Plan{}, err
			}
			return planFind(ctx, c, filter)
		},
	}
}

func planFind(ctx context.Context, c *module.Call, filter *findFilter) (plan module.Plan, err error) {
	var found []fileplan.Target
	examined, skipped := 0, map[string]value.Value{}
	var folders []module.Probe
	for _, dir := range c.Args.Strings("paths") {
		folders = append(folders, module.Stat(dir), module.List(dir))
	}
	err = c.Host.Prefetch(ctx, folders...)
	for _, given := range c.Args.Strings("paths") {
		dir, errHome := c.Host.Expand(ctx, given)
		root, errRoot := fileplan.Locate(ctx, c, dir, true)
		if err = cmp.Or(err, errHome, errRoot); err != nil {
			return plan, err
		} else if root.Path = dir; !root.IsDir() {
			skipped[dir] = value.String(c.Wording(dir+" is not a folder", "'"+dir+"' is not a directory"))
			if c.Ansible {
				plan.Warnings = append(plan.Warnings, fmt.Sprintf("Skipped '%s' path due to this access issue: %s", dir, skipped[dir].Text()))
			}
			continue
		}
		err = fileplan.Walk(ctx, c, root, c.Args.Bool("follow"), func(at fileplan.Target) (bool, error) {
			if c.Args.Has("limit") && len(found) == c.Args.Int("limit") {
				return false, nil
			}
			examined++
			wanted, err := filter.wants(ctx, c, at)
			if wanted {
				found = append(found, at)
			}
			depth := strings.Count(at.Path[len(strings.TrimSuffix(dir, "/")):], "/")
			enter := c.Args.Bool("recurse") && (c.Args.Int("depth") == 0 || depth < c.Args.Int("depth"))
			if enter && c.Ansible && isClosed(at) {
				enter, skipped[at.Path] = false, value.String("[Errno 13] Permission denied: '"+at.Path+"'")
			}
			return enter, err
		})
	}
	if c.Ansible {
		plan.SetText("msg", findMessage(len(plan.Warnings) > 0, c.Args.Has("limit") && len(found) == c.Args.Int("limit")))
	}
	files, errFiles := describeFound(ctx, c, found)
	plan.SetAll(map[string]value.Value{
		"files": files, "matched": value.Int(len(found)), "examined": value.Int(examined), "skipped_paths": value.Object(skipped),
	})
	return plan, cmp.Or(err, errFiles)
}

// isClosed reports whether a folder cannot be listed and entered.
func isClosed(at fileplan.Target) bool { return at.IsDir() && at.Access&5 != 5 }

func findMessage(skippedSome, atLimit bool) string {
	if skippedSome {
		return "Not all paths examined, check warnings for details"
	} else if atLimit {
		return "Limit of matches reached"
	}
	return "All paths examined"
}

func describeFound(ctx context.Context, c *module.Call, found []fileplan.Target) (_ value.Value, err error) {
	var sums []module.Probe
	for i := 0; i < len(found) && c.Args.Bool("get_checksum"); i++ {
		sums = append(sums, checksumProbe(c.Args, found[i].Path))
	}
	if sums != nil {
		err = c.Host.Prefetch(ctx, sums...)
	}
	files := make([]value.Value, len(found))
	for i, at := range found {
		fields := statFields(at)
		fields["path"] = value.String(path.Clean(at.Path))
		for _, key := range []string{"pw_name", "gr_name"} {
			fields[key] = value.String(fields[key].AsString())
		}
		if sums != nil && at.IsRegular() && err == nil {
			var sum string
			sum, err = c.ReadText(ctx, sums[i])
			fields["checksum"] = value.String(sum)
		}
		files[i] = value.Object(fields)
	}
	return value.List(files...), err
}
