package files

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/fnmatch"
)

// selection decides which entries of an archive are unpacked, and under which names.
type selection struct {
	include, exclude []string
	strip            int
	transforms       []transform
	flatten          bool
	// anyDepth lets an exclude match from any folder on, as tar's does and unzip's does not.
	anyDepth bool
	found    map[string]bool
}

func newSelection(a module.Args) (*selection, error) {
	s := &selection{include: a.Strings("include"), exclude: a.Strings("exclude"), strip: a.Int("strip_components"), found: map[string]bool{}}
	for options := a.Strings("extra_opts"); len(options) > 0; options = options[1:] {
		name, argument, hasArgument := strings.Cut(options[0], "=")
		name = fullOptionName(name)
		takesArgument := name == "--strip-components" || name == "--transform" || name == "--exclude"
		if takesArgument && !hasArgument && len(options) > 1 {
			options = options[1:]
			argument = options[0]
		}
		if err := s.setOption(name, argument); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func fullOptionName(name string) string {
	switch {
	case name == "--xform":
		return "--transform"
	case strings.HasPrefix(name, "--strip") && strings.HasPrefix("--strip-components", name):
		return "--strip-components"
	}
	return name
}

func (s *selection) setOption(name, argument string) error {
	switch name {
	case "--strip-components":
		count, err := strconv.Atoi(argument)
		if err != nil {
			return fmt.Errorf("%s in extra_opts needs a number", name)
		}
		s.strip = count
	case "--exclude":
		s.exclude = append(s.exclude, argument)
	case "--transform":
		parsed, err := parseTransform(argument)
		if err != nil {
			return err
		}
		s.transforms = append(s.transforms, parsed)
	case "-j":
		s.flatten = true
	case "--no-same-owner", "--wildcards", "--show-transformed-names", "--show-stored-names":
	default:
		return module.NotSupportedf("%s in extra_opts is not supported, as no tar or unzip runs. Use a command", name)
	}
	return nil
}

// matchesEntry tries the entry and each folder that it is in. As in tar, "*" also matches "/".
func matchesEntry(pattern, name string, anyDepth bool) bool {
	parts := strings.Split(strings.TrimRight(name, "/"), "/")
	for start := 0; start < len(parts) && (start == 0 || anyDepth || parts[start-1] == "."); start++ {
		for end := start + 1; end <= len(parts); end++ {
			if fnmatch.Match(strings.TrimRight(pattern, "/"), strings.Join(parts[start:end], "/")) {
				return true
			}
		}
	}
	return !anyDepth && fnmatch.Match(pattern, name) // unzip sees the slash at the end of a folder's name.
}

// place returns an entry's name below the destination, or "" if it is left out.
func (s *selection) place(name string) (string, error) {
	if !filepath.IsLocal(path.Clean(name)) {
		return "", fmt.Errorf("the entry %q would land outside the destination", name)
	}
	included := len(s.include) == 0
	for _, pattern := range s.include {
		if matchesEntry(pattern, name, false) {
			included, s.found[pattern] = true, true
		}
	}
	excluded := slices.ContainsFunc(s.exclude, func(pattern string) bool { return matchesEntry(pattern, name, s.anyDepth) })
	// As in tar, a leading "./" counts as one of the folders to take off.
	parts := strings.FieldsFunc(s.transformed(strings.TrimSuffix(name, "/"), false), func(r rune) bool { return r == '/' })
	strip := max(s.strip, 0)
	if s.flatten {
		strip = len(strings.Split(name, "/")) - 1
	}
	if !included || excluded || strip >= len(parts) {
		return "", nil
	}
	placed := path.Join(parts[strip:]...)
	if !filepath.IsLocal(placed) {
		return "", fmt.Errorf("the entry %q would land outside the destination", name)
	}
	if placed == "." {
		return "", nil
	}
	return placed, nil
}

// missing refuses an include that has matched nothing.
func (s *selection) missing() error {
	if at := slices.IndexFunc(s.include, func(pattern string) bool { return !s.found[pattern] }); at >= 0 {
		return fmt.Errorf("it has no entry %q", s.include[at])
	}
	return nil
}
