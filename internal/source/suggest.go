package source

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
)

// Suggest returns `Did you mean "x"?` for the nearest candidate, or "" when none is near.
func Suggest(given string, candidates []string) string {
	limit := min(len(given)/3+1, 4)
	if len(given) >= 4 {
		limit = max(limit, 2)
	}
	return SuggestWithin(given, candidates, limit)
}

// SuggestWithin is Suggest for candidates that are at most limit letters off.
func SuggestWithin(given string, candidates []string, limit int) string {
	best := ""
	for _, candidate := range candidates {
		if candidate == given || len(candidate) > len(given)+limit || len(given) > len(candidate)+limit {
			continue
		}
		distance := levenshtein.Distance(strings.ToLower(given), strings.ToLower(candidate), nil)
		if distance < limit || distance == limit && (best == "" || candidate < best) {
			best, limit = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("Did you mean %q?", best)
}

// SuggestOrList is Suggest, but names the candidates when none is near.
func SuggestOrList(given string, candidates []string) string {
	if near := Suggest(given, candidates); near != "" || len(candidates) == 0 || len(candidates) > 40 {
		return near
	}
	return "Choose from: " + strings.Join(slices.Sorted(slices.Values(candidates)), ", ") + "."
}

// Words lists the stretches of text that could be the name of a variable.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
