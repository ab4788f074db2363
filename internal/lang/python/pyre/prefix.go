package pyre

import "strings"

// Prefix returns a text with which every text starts that a pattern without flags finds something in. It may be shorter than could be.
func Prefix(pattern string) string {
	rest, isAnchored := strings.CutPrefix(pattern, "^")
	if !isAnchored || strings.Contains(rest, "|") {
		return ""
	}
	after := strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	prefix := rest[:len(rest)-len(after)]
	// A comment may stand between a letter and its quantifier.
	lastIsOptional := strings.IndexAny(after, "*?{") == 0 || strings.HasPrefix(after, "(?#")
	if lastIsOptional && prefix != "" {
		return prefix[:len(prefix)-1]
	}
	return prefix
}
