package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Suggest returns `Did you mean "x"?` for the nearest candidate, or "" when none is near.
func Suggest(given string, candidates []string) string {
	best, limit := "", min(len(given)/3+1, 4)
	if len(given) >= 4 {
		limit = max(limit, 2)
	}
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
