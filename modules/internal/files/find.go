package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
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
		Summary: "Lists what is in folders by name, each folder before those in it. Each of files is as stat describes it.",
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
			module.Choice("on_error", "With fail, a folder or file that cannot be read fails the task, and a missing folder gets no warning. "+
				"With skip, the one is left out, and the other gets a warning.", "fail", "skip").WithAnsibleDefault(value.String("skip")),
		},
		Results: []string{"files", "matched", "examined", "skipped_paths"},
		Check: func(c *module.Call) error {
			if c.Args.Has("limit") && c.Args.Int("limit") < 1 {
				return errors.New("limit must be 1 or more")
			}
			_, err := newFindFilter(patterns, c.Args)
			return err
		},
		Probes: findProbes,
		Plan: func(ctx context.Context, c *module.Call) (module.Plan, error) {
			filter, err := newFindFilter(patterns, c.Args)
			if err != nil {
				return module.Plan{}, err
			}
			return planFind(ctx, c, filter)
		},
	}
}

// search is one find task on its way through the folders.
type search struct {
	*module.Call
	filter   *findFilter
	found    []fileplan.Target
	examined int
	skipped  map[string]value.Value
	warnings []string
}

func findProbes(c *module.Call) (probes []module.Probe) {
	for _, dir := range c.Args.Strings("paths") {
		probes = append(probes, module.Stat(dir), module.List(dir))
	}
	return probes
}

func planFind(ctx context.Context, c *module.Call, filter *findFilter) (plan module.Plan, err error) {
	if c.Args.Has("age") {
		if err := c.Host.Prefetch(ctx, append(findProbes(c), clockProbe())...); err != nil {
			return plan, err
		}
	}
	if err := filter.readClock(ctx, c); err != nil {
		return plan, err
	}
	s := &search{Call: c, filter: filter, skipped: map[string]value.Value{}}
	for _, dir := range c.Args.Strings("paths") {
		if err := s.lookIn(ctx, dir); err != nil {
			return plan, err
		}
	}
	if filter.needsContent() && !c.Args.Has("limit") {
		if err := s.keepContaining(ctx); err != nil {
			return plan, err
		}
	}
	files, err := describeFound(ctx, c, s.found)
	plan.Warnings = s.warnings
	plan.SetAll(map[string]value.Value{
		"files": files, "matched": value.Int(len(s.found)), "examined": value.Int(s.examined), "skipped_paths": value.Object(s.skipped),
		"msg": value.String(s.message()),
	})
	return plan, err
}

func (s *search) lookIn(ctx context.Context, given string) error {
	dir, err := s.Host.Expand(ctx, given)
	if err != nil {
		return err
	}
	root, err := fileplan.Locate(ctx, s.Call, dir, true)
	if err != nil && !s.skips(err) {
		return err
	}
	root.Path = dir
	if !root.IsDir() {
		s.skipMissing(dir)
		return nil
	}
	if s.skipsClosed(root) {
		return nil
	}
	return fileplan.WalkTo(ctx, s.Call, root, s.levels(), s.Args.Bool("follow"), func(at fileplan.Target) (bool, error) {
		depth := strings.Count(strings.TrimPrefix(at.Path, strings.TrimSuffix(dir, "/")), "/")
		return s.visit(ctx, at, depth)
	})
}

// levels is how far down the search is sure to go.
func (s *search) levels() int {
	if !s.Args.Bool("recurse") || s.Args.Has("limit") {
		return 1
	}
	return cmp.Or(s.Args.Int("depth"), math.MaxInt)
}

func (s *search) visit(ctx context.Context, at fileplan.Target, depth int) (enter bool, err error) {
	if s.isAtLimit() {
		return false, nil
	}
	s.examined++
	wanted, err := s.filter.wantsEntry(at)
	// Only a limit needs to know of the content at once.
	if wanted && err == nil && s.filter.needsContent() && s.Args.Has("limit") {
		wanted, err = s.contains(ctx, at)
	}
	if err != nil {
		return false, err
	}
	if wanted {
		s.found = append(s.found, at)
	}
	goesDeeper := s.Args.Int("depth") == 0 || depth < s.Args.Int("depth")
	if !s.Args.Bool("recurse") || !goesDeeper {
		return false, nil
	}
	return !s.skipsClosed(at), nil
}

func (s *search) contains(ctx context.Context, at fileplan.Target) (bool, error) {
	wanted, err := s.filter.wantsContent(ctx, s.Call, at)
	if s.skips(err) {
		return false, nil
	}
	return wanted, err
}

// keepContaining reads what was found, many files in a round trip.
func (s *search) keepContaining(ctx context.Context) error {
	const filesPerRoundTrip = 100
	var kept []fileplan.Target
	for some := range slices.Chunk(s.found, filesPerRoundTrip) {
		var reads []module.Probe
		for _, at := range some {
			reads = append(reads, module.Read(at.Path))
		}
		if err := s.Host.Prefetch(ctx, reads...); err != nil {
			return err
		}
		for _, at := range some {
			wanted, err := s.contains(ctx, at)
			if err != nil {
				return err
			}
			if wanted {
				kept = append(kept, at)
			}
		}
	}
	s.found = kept
	return nil
}

func (s *search) isAtLimit() bool { return s.Args.Has("limit") && len(s.found) == s.Args.Int("limit") }

func (s *search) skips(err error) bool {
	return s.Args.String("on_error") == "skip" && errors.Is(err, fs.ErrPermission)
}

func (s *search) skipMissing(dir string) {
	why := "'" + dir + "' is not a directory"
	s.skipped[dir] = value.String(why)
	if s.Args.String("on_error") == "skip" {
		s.warnings = append(s.warnings, fmt.Sprintf("Skipped '%s' path due to this access issue: %s", dir, why))
	}
}

// skipsClosed leaves out a folder that cannot be listed and entered, if the task allows that.
func (s *search) skipsClosed(at fileplan.Target) bool {
	const readAndEnter = 5
	isClosed := at.IsDir() && at.Access&readAndEnter != readAndEnter
	if !isClosed || !s.skips(fs.ErrPermission) {
		return false
	}
	s.skipped[at.Path] = value.String("[Errno 13] Permission denied: '" + at.Path + "'")
	return true
}

func (s *search) message() string {
	switch {
	case len(s.warnings) > 0:
		return "Not all paths examined, check warnings for details"
	case s.isAtLimit():
		return "Limit of matches reached"
	}
	return "All paths examined"
}

func describeFound(ctx context.Context, c *module.Call, found []fileplan.Target) (value.Value, error) {
	const pathsPerProcess = 200
	var names []string
	var sumProbes, timeProbes []module.Probe
	for _, at := range found {
		names = append(names, at.Path)
		if c.Args.Bool("get_checksum") {
			sumProbes = append(sumProbes, checksumProbe(c.Args, at.Path))
		}
	}
	for some := range slices.Chunk(names, pathsPerProcess) {
		timeProbes = append(timeProbes, timesProbe(some...))
	}
	answers, err := readAll(ctx, c, slices.Concat(sumProbes, timeProbes))
	if err != nil {
		return value.List(), err
	}
	sums, times := answers[:len(sumProbes)], answers[len(sumProbes):]
	known := parseFractions(strings.Join(times, ""))
	files := make([]value.Value, len(found))
	for i, at := range found {
		fields := statFields(at, known)
		fields["path"] = value.String(path.Clean(at.Path))
		for _, key := range []string{"pw_name", "gr_name"} {
			fields[key] = value.String(fields[key].AsString())
		}
		if len(sums) > 0 && at.IsRegular() {
			fields["checksum"] = value.String(sums[i])
		}
		files[i] = value.Object(fields)
	}
	return value.List(files...), nil
}
