package files

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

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
	tarOptions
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
		if matchesEntry(pattern, name, s.includesAtAnyDepth) {
			included, s.found[pattern] = true, true
		}
	}
	excluded := slices.ContainsFunc(s.exclude, func(pattern string) bool { return matchesEntry(pattern, name, s.anyDepth && !s.anchored) })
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
	if s.topLevel != "" && !strings.HasPrefix(placed+"/", s.topLevel+"/") {
		return path.Join(s.topLevel, placed), nil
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
