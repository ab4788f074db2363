package files

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/text/fnmatch"
)

// findFilter decides what find lists.
type findFilter struct {
	patterns           *module.Patterns
	args               module.Args
	included, excluded []string
	// now is by the host's clock, as the times of its files are.
	now int64
}

// repetition is a{1,3}. Ansible would split a regular expression at that comma too, and then match nothing.
var repetition = regexp.MustCompile(`\{\d*,\d*\}`)

func newFindFilter(patterns *module.Patterns, a module.Args) (*findFilter, error) {
	f := &findFilter{patterns: patterns, args: a}
	for name, into := range map[string]*[]string{"patterns": &f.included, "excludes": &f.excluded} {
		switch given := a[name]; {
		case given.IsMap():
			return nil, fmt.Errorf("%s must be a list or a string", name)
		case !given.IsScalar():
			*into = given.Texts()
		case a.Bool("use_regex") && repetition.MatchString(given.Text()):
			*into = []string{given.Text()}
		default:
			*into = strings.Split(given.Text(), ",")
		}
		for _, pattern := range *into {
			if _, err := f.matchesAny([]string{pattern}, ""); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return f, nil
}

func clockProbe() module.Probe { return module.Query("date", "+%s") }

func (f *findFilter) readClock(ctx context.Context, c *module.Call) error {
	if !f.args.Has("age") {
		return nil
	}
	seconds, err := c.Ask(ctx, clockProbe())
	if err != nil {
		return err
	}
	f.now, err = strconv.ParseInt(strings.TrimSpace(seconds), 10, 64)
	return err
}

func (f *findFilter) matchesAny(patterns []string, name string) (bool, error) {
	for _, pattern := range patterns {
		if !f.args.Bool("use_regex") {
			if fnmatch.Match(pattern, name) {
				return true, nil
			}
		} else if match, err := f.patterns.Search(pattern, pyre.AtStart, name); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

// wantsEntry is all that needs no content.
func (f *findFilter) wantsEntry(at fileplan.Target) (bool, error) {
	a, name := f.args, path.Base(at.Path)
	included, errIn := f.matchesAny(f.included, name)
	excluded, errOut := f.matchesAny(f.excluded, name)
	named := (included || len(f.included) == 0) && !excluded && (name[0] != '.' || a.Bool("hidden"))
	if !named {
		return false, cmp.Or(errIn, errOut)
	}
	ofType := map[string]bool{"file": at.IsRegular(), "directory": at.IsDir(), "link": at.IsLink(), "any": true}[a.String("file_type")]
	stamp := map[string]int64{"mtime": at.MTime, "atime": at.ATime, "ctime": at.CTime}[a.String("age_stamp")]
	ofAge := passes(f.now-stamp, a.String("age"), ageUnits)
	ofSize := !at.IsRegular() || passes(at.Size, a.String("size"), sizeUnits)
	ofMode := true
	if a.Has("mode") {
		mode, _ := fileplan.ResolveMode(fileplan.ModeText(a["mode"]), 0, false, 0)
		ofMode = at.Mode == mode || !a.Bool("exact_mode") && at.Mode&mode != 0
	}
	return ofType && ofAge && ofSize && ofMode, cmp.Or(errIn, errOut)
}

func (f *findFilter) needsContent() bool {
	return f.args.Has("contains") && f.args.String("file_type") == "file"
}

func (f *findFilter) wantsContent(ctx context.Context, c *module.Call, at fileplan.Target) (bool, error) {
	stored, err := c.ReadText(ctx, module.Read(at.Path))
	if err != nil {
		return false, err
	}
	text, err := fileplan.Decode(stored, f.args.String("encoding"))
	if err != nil {
		return false, err
	}
	return f.contains(strings.ReplaceAll(text, "\r\n", "\n"))
}

func (f *findFilter) contains(text string) (bool, error) {
	if f.args.Bool("read_whole_file") {
		match, err := f.patterns.Search(f.args.String("contains"), 0, text)
		return match != nil, err
	}
	for line := range strings.Lines(text) {
		if match, err := f.patterns.Search(f.args.String("contains"), pyre.AtStart, line); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

const (
	ageUnits  = "smhdw"
	sizeUnits = "bkmgt"
)

func measure(text, units string) (int64, error) {
	scales := map[string][]int64{ageUnits: {1, 60, 3600, 86400, 604800}, sizeUnits: {1, 1 << 10, 1 << 20, 1 << 30, 1 << 40}}[units]
	scale, digits := int64(1), text
	if last := len(text) - 1; last > 0 && text[last] > '9' && strings.IndexByte(units, text[last]|0x20) >= 0 {
		scale, digits = scales[strings.IndexByte(units, text[last]|0x20)], text[:last]
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, fmt.Errorf("%q must be a whole number, which one of the letters %s may follow", text, units)
	}
	return n * scale, nil
}

func passes(have int64, limit, units string) bool {
	if limit == "" {
		return true
	}
	n, _ := measure(limit, units)
	return n >= 0 && have >= n || n < 0 && have <= -n
}
