// Package fnmatch matches names against globs as Python's fnmatch does: "*" also matches "/" and a leading dot,
// a backslash is an ordinary character, and no pattern is malformed.
package fnmatch

import "slices"

// Match reports whether the whole name matches the pattern.
func Match(pattern, name string) bool {
	glob, text := []rune(pattern), []rune(name)
	g, t, star, resume := 0, 0, -1, 0
	for t < len(text) {
		if g < len(glob) && glob[g] == '*' {
			g++
			star, resume = g, t
		} else if width := matchOne(glob[g:], text[t]); width > 0 {
			g, t = g+width, t+1
		} else if star >= 0 {
			resume++
			g, t = star, resume
		} else {
			return false
		}
	}
	return !slices.ContainsFunc(glob[g:], func(r rune) bool { return r != '*' })
}

// matchOne returns the length of the glob's first element if it matches r, and otherwise 0.
func matchOne(glob []rune, r rune) int {
	if len(glob) == 0 {
		return 0
	}
	if set, negated, width := bracket(glob); width > 0 {
		if inSet(set, r) == negated {
			return 0
		}
		return width
	} else if glob[0] == '?' || glob[0] == r {
		return 1
	}
	return 0
}

// bracket reads "[abc]" or "[!abc]". The first member may be "]".
func bracket(glob []rune) (set []rune, negated bool, width int) {
	start := 1
	if negated = len(glob) > 1 && glob[1] == '!'; negated {
		start++
	}
	if glob[0] != '[' || start >= len(glob) {
		return nil, false, 0
	}
	length := slices.Index(glob[start+1:], ']') + 1
	if length == 0 {
		return nil, false, 0
	}
	return glob[start : start+length], negated, start + length + 1
}

func inSet(set []rune, r rune) bool {
	for i := 0; i < len(set); i++ {
		low := set[i]
		if i+2 < len(set) && set[i+1] == '-' {
			i += 2
		}
		if low <= r && r <= set[i] {
			return true
		}
	}
	return false
}
