package secret

import (
	"html"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Programs escape different signs, and one escapes what another has. So rather than spell a secret in every way,
// Hide takes the escapes out of the text, level by level, and searches that too.

// maxLevels covers a quoted URL inside JSON inside JSON.
const maxLevels = 4

// view is a text with some levels of escapes taken out.
type view struct {
	text string
	// origin holds, for each byte and for the end, where it stood in the original. It is nil for the original itself.
	origin []int32
}

func (v view) originOf(at int) int {
	if v.origin == nil {
		return at
	}
	return int(v.origin[at])
}

// views yields a text, and then each level below it.
func views(text string) iter.Seq[view] {
	return func(yield func(view) bool) {
		v := view{text: text}
		for range maxLevels {
			if !yield(v) {
				return
			}
			below, hasEscapes := v.unescaped()
			if !hasEscapes {
				return
			}
			v = below
		}
		yield(v)
	}
}

// unescaped reports false if there is no escape.
func (v view) unescaped() (view, bool) {
	var text []byte
	var origin []int32
	copied := 0
	copyUpTo := func(end int) {
		for ; copied < end; copied++ {
			text = append(text, v.text[copied])
			origin = append(origin, int32(v.originOf(copied)))
		}
	}
	for at := 0; at < len(v.text); {
		meant, width := escapeAt(v.text[at:])
		if width == 0 {
			at++
			continue
		}
		copyUpTo(at)
		for i := range len(meant) {
			text = append(text, meant[i])
			origin = append(origin, int32(v.originOf(at)))
		}
		at += width
		copied = at
	}
	if copied == 0 {
		return v, false
	}
	copyUpTo(len(v.text))
	return view{string(text), append(origin, int32(v.originOf(len(v.text))))}, true
}

// escapeAt returns what the escape at the start of a text means. Its width is 0 if there is none.
func escapeAt(text string) (meant string, width int) {
	switch text[0] {
	case '\\':
		return backslashEscape(text)
	case '%':
		if code, ok := number(text[1:], 2, 16); ok {
			return string([]byte{byte(code)}), len("%00")
		}
	case '&':
		return entity(text)
	case '\'':
		// The shell's ways and YAML's to put a quote inside quotes.
		for _, quote := range []string{`'"'"'`, `'\''`, `''`} {
			if strings.HasPrefix(text, quote) {
				return "'", len(quote)
			}
		}
	}
	return "", 0
}

func number(text string, digits, base int) (rune, bool) {
	if len(text) < digits {
		return 0, false
	}
	code, err := strconv.ParseUint(text[:digits], base, 31)
	return rune(code), err == nil
}

func entity(text string) (meant string, width int) {
	const longest = 10
	written := text[:strings.IndexByte(text[:min(len(text), longest)], ';')+1]
	meant = html.UnescapeString(written)
	if meant == written {
		return "", 0
	}
	return meant, len(written)
}

// backslashEscape reads those of Go, JSON, Python, YAML, the shell and regular expressions.
func backslashEscape(text string) (meant string, width int) {
	if len(text) < 2 {
		return "", 0
	}
	if pair, ok := surrogatePair(text); ok {
		return string(pair), len(`\ud83d\ude00`)
	}
	code, isRune, rest, err := strconv.UnquoteChar(text, '"')
	switch {
	case err == nil && isRune:
		return string(code), len(text) - len(rest)
	case err == nil:
		return string([]byte{byte(code)}), len(text) - len(rest)
	case text[1] < utf8.RuneSelf && !inWord(text, 1):
		return text[1:2], 2
	}
	return "", 0
}

func surrogatePair(text string) (rune, bool) {
	const half = len(`\ud83d`)
	if len(text) < 2*half || text[1] != 'u' || !strings.HasPrefix(text[half:], `\u`) {
		return 0, false
	}
	high, _ := number(text[2:], 4, 16)
	low, _ := number(text[half+2:], 4, 16)
	pair := utf16.DecodeRune(high, low)
	return pair, pair != utf8.RuneError
}

// spellings lists what a secret may look like in a view.
func spellings(text string) (all []string) {
	// A query has + for a space. Python and YAML write ö as \xf6, which reads as one byte.
	for _, variant := range slices.Compact([]string{strings.ReplaceAll(text, " ", "+"), text, asLatin1(text)}) {
		// What only looks like an escape in the secret is taken out together with the real ones.
		for v := range views(variant) {
			all = append(all, v.text)
		}
	}
	return all
}

func asLatin1(text string) string {
	if !utf8.ValidString(text) {
		return text
	}
	var out []byte
	for _, r := range text {
		if r <= 0xff {
			out = append(out, byte(r))
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}
