// Package fnmatch matches names against globs as Python's fnmatch does: "*" also matches "/" and a leading dot,
// a backslash is an ordinary character, and no pattern is malformed.
package fnmatch

import "slices"

// Match reports whether the whole name matches the pattern.
func Match(pattern, name string) bool {
	glob, text := []rune(pattern), []rune(name)
	g, t := 0, 0
	// After a mismatch, the last star takes one more character: the glob goes on at afterStar, and the text at resume.
	afterStar, resume := -1, 0
	for t < len(text) {
		width := matchOne(glob[g:], text[t])
		switch {
		case g < len(glob) && glob[g] == '*':
			g++
			afterStar, resume = g, t
		case width > 0:
			g += width
			t++
		case afterStar >= 0:
			resume++
			g, t = afterStar, resume
		default:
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
	}
	if glob[0] == '?' || glob[0] == r {
		return 1
	}
	return 0
}

// bracket reads "[abc]" or "[!abc]". The first member may be "]".
func bracket(glob []rune) (set []rune, negated bool, width int) {
	start := 1
	negated = len(glob) > 1 && glob[1] == '!'
	if negated {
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
