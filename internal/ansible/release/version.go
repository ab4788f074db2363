// Package release says which ansible-core a run follows.
package release

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Version is a release of ansible-core.
type Version struct{ Major, Minor, Patch int }

func (v Version) String() string { return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch) }

// HasOlderTemplating is true before 2.19, which replaced it.
func (v Version) HasOlderTemplating() bool { return v.compare(Version{2, 19, 0}) < 0 }

// IsOldest is true before 2.16, which removed the action include and made real sets of union and its kin.
func (v Version) IsOldest() bool { return v.compare(Version{2, 16, 0}) < 0 }

func (v Version) compare(other Version) int {
	return cmp.Or(v.Major-other.Major, v.Minor-other.Minor, v.Patch-other.Patch)
}

func (v Version) hasMinorOf(other Version) bool {
	return v.Major == other.Major && v.Minor == other.Minor
}

// supported lists the minor versions from the newest, each with the patch release that stands for it.
// Those are late ones, since projects check for a lowest patch release.
func supported() []Version {
	return []Version{{2, 20, 0}, {2, 19, 3}, {2, 18, 9}, {2, 17, 14}, {2, 16, 14}, {2, 15, 13}, {2, 14, 18}}
}

const supportedRange = "2.14 to 2.20"

func (v Version) isSupported() bool { return slices.ContainsFunc(supported(), v.hasMinorOf) }

var versionText = regexp.MustCompile(`^v?(\d{1,4})(?:\.(\d{1,4}))?(?:\.(\d{1,4}))?(?:\.?(?:a|b|rc|dev|post)\d*)*$`)

// parse also returns how many of the three numbers are written. That is 0 for a text that is no version.
func parse(text string) (v Version, written int) {
	match := versionText.FindStringSubmatch(text)
	for i, number := range []*int{&v.Major, &v.Minor, &v.Patch} {
		if match != nil && match[i+1] != "" {
			*number, _ = strconv.Atoi(match[i+1])
			written++
		}
	}
	return v, written
}

// Parse reads X.Y or X.Y.Z, which must be a version that runner can follow.
func Parse(text string) (Version, error) {
	v, written := parse(text)
	at := slices.IndexFunc(supported(), v.hasMinorOf)
	if at < 0 {
		return v, fmt.Errorf("runner cannot follow ansible-core %q. Choose from %s", text, supportedRange)
	}
	if written < 3 {
		return supported()[at], nil
	}
	return v, nil
}

// requirement is requires_ansible: clauses such as ">=2.17", all of which must hold.
type requirement []func(Version) bool

var clauseText = regexp.MustCompile(`^\s*(~=|===?|!=|<=?|>=?)\s*(\S+?)(\.\*)?\s*$`)

func parseRequirement(text string) (all requirement, ok bool) {
	for clause := range strings.SplitSeq(strings.Trim(text, ", "), ",") {
		match := clauseText.FindStringSubmatch(clause)
		if match == nil {
			return nil, false
		}
		bound, written := parse(match[2])
		if written == 0 {
			return nil, false
		}
		isWildcard := match[3] != ""
		all = append(all, func(v Version) bool {
			if isWildcard {
				v = v.cut(written)
			}
			if match[1] == "~=" {
				return v.compare(bound) >= 0 && v.cut(written-1) == bound.cut(written-1)
			}
			return holds(match[1], v.compare(bound))
		})
	}
	return all, true
}

// cut keeps the first numbers.
func (v Version) cut(count int) Version {
	if count < 3 {
		v.Patch = 0
	}
	if count < 2 {
		v.Minor = 0
	}
	return v
}

func holds(operator string, order int) bool {
	switch {
	case operator == "!=":
		return order != 0
	case order == 0:
		return strings.Contains(operator, "=")
	case order < 0:
		return operator[0] == '<'
	}
	return operator[0] == '>'
}

func (r requirement) allows(v Version) bool {
	return !slices.ContainsFunc(r, func(holds func(Version) bool) bool { return !holds(v) })
}

// newest returns the newest supported version that r allows.
func (r requirement) newest() (Version, bool) {
	const patches = 100
	for _, v := range supported() {
		if r.allows(v) {
			return v, true
		}
		for patch := range patches {
			v.Patch = patch
			if r.allows(v) {
				return v, true
			}
		}
	}
	return Version{}, false
}
