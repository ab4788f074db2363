package python

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is str.isspace for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Upper is str.upper.
func Upper(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

// Lower is str.lower.
func Lower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

func isCased(r rune) bool { return unicode.IsUpper(r) || unicode.IsLower(r) || unicode.IsTitle(r) }

// Capitalize is str.capitalize.
func Capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	if isASCII(text[:size]) {
		return Upper(text[:size]) + Lower(text[size:])
	}
	return cases.Title(language.Und).String(text[:size]) + Lower(text[size:])
}

// MapWords replaces each run of the characters that make up a word.
func MapWords(text string, inWord func(rune) bool, replace func(string) string) string {
	var out strings.Builder
	for text != "" {
		word := strings.TrimLeftFunc(text, func(r rune) bool { return !inWord(r) })
		rest := strings.TrimLeftFunc(word, inWord)
		out.WriteString(text[:len(text)-len(word)] + replace(word[:len(word)-len(rest)]))
		text = rest
	}
	return out.String()
}

func title(text string) string { return MapWords(text, isCased, Capitalize) }

func swapCase(text string) string {
	characters := Characters(text)
	for i, character := range characters {
		characters[i] = Lower(character)
		if characters[i] == character {
			characters[i] = Upper(character)
		}
	}
	return strings.Join(characters, "")
}

// IsLower is str.islower.
func IsLower(text string) bool { return strings.ContainsFunc(text, isCased) && Lower(text) == text }

// IsUpper is str.isupper.
func IsUpper(text string) bool { return strings.ContainsFunc(text, isCased) && Upper(text) == text }

// SplitLines is str.splitlines.
func SplitLines(text string, keepEnds bool) (lines []string) {
	for text != "" {
		at := strings.IndexAny(text, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
		if at < 0 {
			return append(lines, text)
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		if strings.HasPrefix(text[at:], "\r\n") {
			size = 2
		}
		line := text[:at]
		if keepEnds {
			line = text[:at+size]
		}
		lines = append(lines, line)
		text = text[at+size:]
	}
	return lines
}

// split is str.split, at white space for an empty separator. A limit below zero is none.
func split(text, separator string, limit int) (parts []string) {
	if separator != "" {
		return strings.SplitN(text, separator, cmp.Or(max(limit+1, 0), -1))
	}
	for {
		text = strings.TrimLeftFunc(text, IsSpace)
		end := strings.IndexFunc(text, IsSpace)
		if text == "" {
			return parts
		}
		if end < 0 || len(parts) == limit {
			return append(parts, text)
		}
		parts = append(parts, text[:end])
		text = text[end:]
	}
}

// Reverse is text[::-1].
func Reverse(text string) string {
	characters := Characters(text)
	slices.Reverse(characters)
	return strings.Join(characters, "")
}

func splitFromRight(text, separator string, limit int) []string {
	parts := split(Reverse(text), Reverse(separator), limit)
	for i, part := range parts {
		parts[i] = Reverse(part)
	}
	slices.Reverse(parts)
	return parts
}

// Replace is str.replace. A count below zero is all.
func Replace(text, old, replacement string, count int) (string, error) {
	times := strings.Count(text, old)
	if count >= 0 {
		times = min(times, count)
	}
	if err := Fits(times, len(replacement)-len(old)); err != nil {
		return "", err
	}
	return strings.Replace(text, old, replacement, count), nil
}

// Join is str.join.
func Join(texts []string, separator string) (string, error) {
	if err := Fits(len(texts)-1, len(separator)); err != nil {
		return "", err
	}
	return strings.Join(texts, separator), nil
}

func expandTabs(text string, size int) (string, error) {
	if err := Fits(strings.Count(text, "\t"), size); err != nil {
		return "", err
	}
	characters, column := Characters(text), 0
	for i, character := range characters {
		column++
		switch {
		case character == "\n" || character == "\r":
			column = 0
		case character == "\t" && size > 0:
			characters[i], column = strings.Repeat(" ", size-(column-1)%size), 0
		case character == "\t":
			characters[i] = ""
		}
	}
	return strings.Join(characters, ""), nil
}
