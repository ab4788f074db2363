package savedplan

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
)

// salt keys the digests of one plan.
type salt string

func (s salt) digest(text string) string {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// pattern recognises a text without holding it. The bytes that differed between two checks are free, and all others are bound.
type pattern []part

// part is a gap of free bytes, and the bound ones that follow it. The first part has no gap.
type part struct {
	Gap gap `json:"gap,omitempty"`
	// Length is left out in the last part, which takes the rest.
	Length int    `json:"length,omitempty"`
	Digest string `json:"digest"`
}

// gap says what may stand in the place of bytes that vary.
type gap string

const (
	stampGap  gap = "stamp"
	numberGap gap = "number"
	wordGap   gap = "word"
	lineGap   gap = "line"
	linesGap  gap = "lines"
)

// A time stamp is one token. Only its seconds differ between two checks, but its date may be another when the plan is applied.
const (
	clockSyntax = `\d\d[:.-]\d\d[:.-]\d\d(?:[.,]\d+)?`
	dateSyntax  = `\d{1,4}[-/.]\d\d[-/.]\d{1,4}|(?:[A-Z][a-z]{2},? )?(?:[A-Z][a-z]{2} +\d\d?|\d\d? [A-Z][a-z]{2} \d{4})`
	stampSyntax = `(?:(?:` + dateSyntax + `)[T _@-]` + clockSyntax + `|\d{8}[T_-]\d{6}|\d\d:\d\d:\d\d(?:[.,]\d+)?)`
)

var (
	leadingStamp = regexp.MustCompile(`^` + stampSyntax)
	// splitters cut a text into lines, a line into words, and a word into tokens.
	splitters = []*regexp.Regexp{
		regexp.MustCompile(`\n|[^\n]+`),
		regexp.MustCompile(`(?:` + stampSyntax + `|\S)+|\s+`),
		regexp.MustCompile(stampSyntax + `|[[:alnum:]]+|(?s:.)`),
	}
)

// reach is how many bytes at the start of a text the gap may take.
func (g gap) reach(text string) int {
	var rest string
	switch g {
	case stampGap:
		return len(leadingStamp.FindString(text))
	case numberGap:
		rest = strings.TrimLeft(text, "0123456789")
	case wordGap:
		rest = strings.TrimLeftFunc(text, func(r rune) bool { return !unicode.IsSpace(r) })
	case lineGap:
		line, _, _ := strings.Cut(text, "\n")
		return len(line)
	case linesGap:
		return len(text)
	default:
		return 0
	}
	return len(text) - len(rest)
}

// stretch is a piece of a text, as each of two checks gave it.
type stretch struct{ first, second string }

func (s stretch) varies() bool { return s.first != s.second }

// gap is the narrowest that takes both texts.
func (s stretch) gap() gap {
	for _, g := range []gap{stampGap, numberGap, wordGap, lineGap} {
		if g.reach(s.first) == len(s.first) && g.reach(s.second) == len(s.second) {
			return g
		}
	}
	return linesGap
}

// split cuts a stretch into those that stay and those that vary, as finely as the two texts line up.
func (s stretch) split(by []*regexp.Regexp) (pieces []stretch) {
	if !s.varies() || len(by) == 0 {
		return []stretch{s}
	}
	first, second := by[0].FindAllString(s.first, -1), by[0].FindAllString(s.second, -1)
	if len(first) != len(second) {
		return aroundMiddle(first, second)
	}
	for i := range first {
		pieces = append(pieces, stretch{first[i], second[i]}.split(by[1:])...)
	}
	return pieces
}

// aroundMiddle returns the common start, the middle and the common end.
func aroundMiddle(first, second []string) []stretch {
	shorter := min(len(first), len(second))
	start, end := 0, 0
	for start < shorter && first[start] == second[start] {
		start++
	}
	for start+end < shorter && first[len(first)-1-end] == second[len(second)-1-end] {
		end++
	}
	join := func(tokens []string) string { return strings.Join(tokens, "") }
	head, tail := join(first[:start]), join(first[len(first)-end:])
	return []stretch{{head, head}, {join(first[start : len(first)-end]), join(second[start : len(second)-end])}, {tail, tail}}
}

// pattern binds what two checks agree on.
func (s salt) pattern(first, second string) pattern {
	var parts pattern
	var free stretch // the gap of the part that is being collected
	var bound strings.Builder
	endPart := func(length int) {
		next := part{Length: length, Digest: s.digest(bound.String())}
		if free.varies() {
			next.Gap = free.gap()
		}
		parts = append(parts, next)
	}
	for _, piece := range (stretch{first, second}).split(splitters) {
		switch between := bound.String(); {
		case !piece.varies():
			bound.WriteString(piece.first)
			continue
		case isOneDraw(free, between, piece):
			free = stretch{free.first + between + piece.first, free.second + between + piece.second}
		default:
			endPart(len(between))
			free = piece
		}
		bound.Reset()
	}
	endPart(0)
	return parts
}

// isOneDraw reports whether two gaps have only punctuation between them, as in a UUID or a password.
func isOneDraw(before stretch, between string, after stretch) bool {
	if !before.varies() || before.gap() == stampGap || after.gap() == stampGap {
		return false
	}
	return !strings.ContainsFunc(between, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsLetter(r) || unicode.IsDigit(r) })
}

func (s salt) matches(p pattern, text string) bool {
	if len(p) == 0 {
		return false
	}
	for skipped := p[0].Gap.reach(text); skipped >= 0; skipped-- {
		if s.matchesAfterGap(p, text[skipped:]) {
			return true
		}
	}
	return false
}

func (s salt) matchesAfterGap(p pattern, text string) bool {
	length := p[0].Length
	if len(p) == 1 {
		return s.digest(text) == p[0].Digest
	}
	return length >= 0 && length <= len(text) && s.digest(text[:length]) == p[0].Digest && s.matches(p[1:], text[length:])
}
