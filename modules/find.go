package modules

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/value"
)

func (builtin) Find() *Module {
	measured := func(units map[byte]int64) func(cty.Value) error {
		return func(v cty.Value) error { _, err := measure(v.AsString(), units); return err }
	}
	return &Module{
		Name:    "find",
		Summary: "Lists what is in folders. Each of files is as stat describes it.",
		Args: []Arg{
			list("paths", "The folders.").required().alias("path"),
			list("patterns", "Globs, of which a name must match one.").alias("pattern"),
			list("excludes", "Globs, of which a name must match none."),
			flag("use_regex", false, "The patterns are regular expressions."),
			choice("file_type", "What to list.", "file", "directory", "link", "any"),
			flag("recurse", false, "Look in folders within."),
			number("depth", "How many levels to look in."),
			flag("hidden", false, "Include names that start with a dot."),
			text("age", `At least this old, such as "2d" (s, m, h, d, w); with "-", at most.`).checked(measured(ageUnits())),
			text("size", `At least this large, such as "1m" (b, k, m, g, t); with "-", at most.`).checked(measured(sizeUnits())),
			pattern("contains", "A pattern that a line of the file must start with."),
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

func wanted(ctx context.Context, c *Call, at target) (bool, error) {
	a, name := c.Args, path.Base(at.path)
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
	text, err := c.read(ctx, Read(at.path))
	re, _ := funcs.Pattern("(?m)^(?:" + a.String("contains") + ")")
	return re.MatchString(text), err
}

func planFind(ctx context.Context, c *Call) (plan Plan, err error) {
	var files []any
	examined := 0
	for _, dir := range c.Args.Strings("paths") {
		if dir, err = c.Host.Expand(ctx, dir); err != nil {
			return plan, err
		}
		err = c.walk(ctx, dir, func(at target) (bool, error) {
			examined++
			yes, err := wanted(ctx, c, at)
			if yes {
				files = append(files, statFields(at))
			}
			depth := strings.Count(at.path[len(strings.TrimSuffix(dir, "/")):], "/")
			return c.Args.Bool("recurse") && (!c.Args.Has("depth") || depth < c.Args.Int("depth")), err
		})
		if err != nil {
			return plan, err
		}
	}
	plan.Values = value.Fields(value.FromGo(map[string]any{"files": files, "matched": len(files), "examined": examined}))
	return plan, nil
}
