package files

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func findModule() *module.Module {
	measured := func(units map[byte]int64) func(value.Value) error {
		return func(v value.Value) error { _, err := measure(v.AsString(), units); return err }
	}
	return &module.Module{
		Name:    "find",
		Summary: "Lists what is in folders. Each of files is as stat describes it.",
		Args: []module.Arg{
			module.TextList("paths", "The folders.").AsRequired().WithAlias("path"),
			module.TextList("patterns", "Globs, of which a name must match one.").WithAlias("pattern"),
			module.TextList("excludes", "Globs, of which a name must match none."),
			module.Flag("use_regex", false, "The patterns are regular expressions."),
			module.Choice("file_type", "What to list.", "file", "directory", "link", "any"),
			module.Flag("recurse", false, "Look in folders within."),
			module.Number("depth", "How many levels to look in."),
			module.Flag("hidden", false, "Include names that start with a dot."),
			module.Text("age", `At least this old, such as "2d" (s, m, h, d, w); with "-", at most.`).WithCheck(measured(ageUnits())),
			module.Text("size", `At least this large, such as "1m" (b, k, m, g, t); with "-", at most.`).WithCheck(measured(sizeUnits())),
			module.Pattern("contains", "A pattern that a line of the file must start with."),
		},
		Results: []string{"files", "matched", "examined"},
		Plan:    planFind,
	}
}

func ageUnits() map[byte]int64 {
	return map[byte]int64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400, 'w': 604800}
}

func sizeUnits() map[byte]int64 {
	return map[byte]int64{'b': 1, 'k': 1 << 10, 'm': 1 << 20, 'g': 1 << 30, 't': 1 << 40}
}

func measure(text string, units map[byte]int64) (int64, error) {
	scale := int64(1)
	if last := len(text) - 1; last > 0 && units[text[last]|0x20] != 0 {
		scale, text = units[text[last]|0x20], text[:last]
	}
	n, err := strconv.ParseInt(text, 10, 64)
	return n * scale, err
}

func passes(have int64, limit string, units map[byte]int64) bool {
	n, err := measure(limit, units)
	return err != nil || n >= 0 && have >= n || n < 0 && have <= -n
}

func nameMatches(patterns []string, name string, asRegexp bool) (bool, error) {
	for _, pattern := range patterns {
		matched, err := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
		if asRegexp {
			matched, err = regexp.MatchString("^(?:"+pattern+")", name)
		}
		if matched || err != nil {
			return matched, err
		}
	}
	return false, nil
}

func wanted(ctx context.Context, c *module.Call, at fileplan.Target) (bool, error) {
	a, name := c.Args, path.Base(at.Path)
	included, errIn := nameMatches(a.Strings("patterns"), name, a.Bool("use_regex"))
	excluded, errOut := nameMatches(a.Strings("excludes"), name, a.Bool("use_regex"))
	ofType := map[string]bool{"file": at.IsRegular(), "directory": at.IsDir(), "link": at.IsLink(), "any": true}[a.String("file_type")]
	named := (included || !a.Has("patterns")) && !excluded && (name[0] != '.' || a.Bool("hidden"))
	ofAge := passes(time.Now().Unix()-at.MTime, a.String("age"), ageUnits())
	ofSize := !at.IsRegular() || passes(at.Size, a.String("size"), sizeUnits())
	if err := errors.Join(errIn, errOut); err != nil || !named || !ofType || !ofAge || !ofSize {
		return false, err
	}
	if !a.Has("contains") || !at.IsRegular() {
		return true, nil
	}
	text, err := c.ReadText(ctx, module.Read(at.Path))
	re, _ := funcs.Pattern("(?m)^(?:" + a.String("contains") + ")")
	return re.MatchString(text), err
}

func planFind(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	var files []any
	examined := 0
	for _, dir := range c.Args.Strings("paths") {
		if dir, err = c.Host.Expand(ctx, dir); err != nil {
			return plan, err
		}
		err = fileplan.Walk(ctx, c, dir, func(at fileplan.Target) (bool, error) {
			examined++
			yes, err := wanted(ctx, c, at)
			if yes {
				files = append(files, statFields(at))
			}
			depth := strings.Count(at.Path[len(strings.TrimSuffix(dir, "/")):], "/")
			return c.Args.Bool("recurse") && (!c.Args.Has("depth") || depth < c.Args.Int("depth")), err
		})
		if err != nil {
			return plan, err
		}
	}
	plan.Values = value.FromGo(map[string]any{"files": files, "matched": len(files), "examined": examined}).Fields()
	return plan, nil
}
