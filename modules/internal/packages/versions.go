package packages

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

func splitVersion(text string) (epoch, version, revision string) {
	if before, after, found := strings.Cut(text, ":"); found {
		epoch, text = before, after
	}
	if at := strings.LastIndexByte(text, '-'); at >= 0 {
		return epoch, text[:at], text[at+1:]
	}
	return epoch, text, ""
}

func compareDigits(a, b string) int {
	a, b = strings.TrimLeft(a, "0"), strings.TrimLeft(b, "0")
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

var debianPiece = regexp.MustCompile(`^(\D*)(\d*)`)

// debianWeights puts a tilde before the end of a text, that before letters, and letters before all else.
func debianWeights(text string) (weights []rune) {
	for _, r := range text {
		if r == '~' {
			r = -1
		} else if !unicode.IsLetter(r) {
			r += unicode.MaxRune
		}
		weights = append(weights, r)
	}
	return append(weights, 0)
}

func compareDebianPart(a, b string) (order int) {
	for order == 0 && a+b != "" {
		x, y := debianPiece.FindStringSubmatch(a), debianPiece.FindStringSubmatch(b)
		order = cmp.Or(slices.Compare(debianWeights(x[1]), debianWeights(y[1])), compareDigits(x[2], y[2]))
		a, b = a[len(x[0]):], b[len(y[0]):]
	}
	return order
}

// compareDebian orders versions as Debian's policy does.
func compareDebian(a, b string) int {
	epochA, versionA, revisionA := splitVersion(a)
	epochB, versionB, revisionB := splitVersion(b)
	return cmp.Or(compareDigits(epochA, epochB), compareDebianPart(versionA, versionB), compareDebianPart(revisionA, revisionB))
}

var rpmPiece = regexp.MustCompile(`\d+|[A-Za-z]+|[~^]`)

func compareRPMPart(a, b string) int {
	// From the oldest: a tilde, the end, a caret, letters, digits.
	rank := func(piece string) int {
		if at := slices.Index([]string{"~", "", "^"}, piece); at >= 0 {
			return at
		}
		if piece[0] > '9' {
			return 3
		}
		return 4
	}
	return slices.CompareFunc(append(rpmPiece.FindAllString(a, -1), ""), append(rpmPiece.FindAllString(b, -1), ""), func(x, y string) int {
		if rank(x) == 4 && rank(y) == 4 {
			return compareDigits(x, y)
		}
		return cmp.Or(cmp.Compare(rank(x), rank(y)), strings.Compare(x, y))
	})
}

// compareRPM orders versions as rpm does. If the second has no release, any release equals it.
func compareRPM(a, b string) int {
	epochA, versionA, releaseA := splitVersion(a)
	epochB, versionB, releaseB := splitVersion(b)
	return cmp.Or(compareDigits(epochA, epochB), compareRPMPart(versionA, versionB), compareRPMPart(releaseA, cmp.Or(releaseB, releaseA)))
}
