// Package secret remembers the values that must not be shown, and hides them in text.
package secret

import (
	"encoding/base64"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/runner/runner/internal/value"
)

// Mask stands in for a secret.
const Mask = value.Mask

// A shorter secret may be part of any word or number, and hiding it there would shred all output.
const minInsideWords = 6

// standsOut reports whether a text is hidden inside words too. A short one does if it mixes letters with other signs.
func standsOut(text string) bool {
	const minMixed = 4
	isOther := func(r rune) bool { return !unicode.IsLetter(r) }
	isMixed := strings.ContainsFunc(text, unicode.IsLetter) && strings.ContainsFunc(text, isOther)
	return len(text) >= minInsideWords || len(text) >= minMixed && isMixed
}

// isTelling picks the lines of a longer secret that are hidden on their own too: all but those that any file might have.
func isTelling(line string) bool {
	const shortest = 4
	key, endsInColon := strings.CutSuffix(line, ":")
	isKey := endsInColon && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLetter(r) && !strings.ContainsRune("_-. ", r) })
	return len(line) >= shortest && !isKey && !strings.HasPrefix(line, "apiVersion: ") && !strings.HasPrefix(line, "kind: ")
}

// Set is the secrets of one run. The zero value is empty and ready.
type Set struct {
	mu    sync.RWMutex
	known map[string]bool
	// byStart holds each form under its first minInsideWords bytes, so that a thousand hosts' passwords cost no more than one.
	byStart map[string][]string
	// pairs marks the two bytes that a form may start with.
	pairs   [256][256]bool
	wrapped wrapped
}

// Add registers a secret. It is then hidden where it stands plain, escaped or in base64.
func (s *Set) Add(text string) {
	text = strings.TrimSpace(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if text == "" || s.known[text] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
		s.byStart = map[string][]string{}
		s.wrapped = wrapped{}
	}
	s.known[text] = true
	for _, encoding := range encodings(text) {
		s.wrapped.add(encoding)
	}
	for _, form := range slices.Compact(slices.Sorted(slices.Values(forms(text)))) {
		start := form[:min(len(form), minInsideWords)]
		s.byStart[start] = append(s.byStart[start], form)
		for second := range 256 {
			if len(form) == 1 || byte(second) == form[1] {
				s.pairs[form[0]][second] = true
			}
		}
	}
}

func forms(text string) []string {
	all := spellings(text)
	forURL := strings.NewReplacer("+", "-", "/", "_")
	for _, encoding := range append(encodings(text), base64.StdEncoding.EncodeToString([]byte(text))) {
		all = append(all, encoding, forURL.Replace(encoding))
	}
	// An excerpt, stdout_lines, live output or an indented diff shows a secret of several lines one line at a time.
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if isTelling(line) {
				all = append(all, spellings(line)...)
			}
		}
	}
	return all
}

// span is the bytes of a text from start up to end.
type span struct{ start, end int }

// Hide replaces every secret in text, which may be a single line of a longer one. Secrets that touch become one mask.
func (s *Set) Hide(text string) string { return mask(text, s.find(text)) }

func mask(text string, found []span) string {
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0 // text up to here is in out, or behind its last mask
	for i, secret := range found {
		if i == 0 || secret.start > done {
			out.WriteString(text[done:secret.start] + Mask)
		}
		done = max(done, secret.end)
	}
	return out.String() + text[done:]
}

// hideWords is Hide for each word of a command, where a secret with spaces in it spans several.
func (s *Set) hideWords(words []string) (hidden []string) {
	found := s.find(strings.Join(words, " "))
	start := 0
	for _, word := range words {
		var inside []span
		for _, secret := range found {
			if part := (span{max(secret.start-start, 0), min(secret.end-start, len(word))}); part.start < part.end {
				inside = append(inside, part)
			}
		}
		hidden = append(hidden, mask(word, inside))
		start += len(word) + 1
	}
	return hidden
}

func (s *Set) find(text string) (found []span) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.known == nil {
		return nil
	}
	for v := range views(text) {
		for _, inView := range append(s.findForms(v.text), s.wrapped.find(v.text)...) {
			found = append(found, span{v.originOf(inView.start), v.originOf(inView.end)})
		}
	}
	return found
}

func (s *Set) findForms(text string) (found []span) {
	for at := range len(text) {
		if !s.pairs[text[at]][text[min(at+1, len(text)-1)]] {
			continue
		}
		if end := s.longestAt(text, at); end > at {
			found = append(found, span{at, end})
		}
	}
	return found
}

// longestAt returns the end of the longest secret that starts at a place, or that place.
func (s *Set) longestAt(text string, at int) int {
	end := at
	for length := 1; length <= min(minInsideWords, len(text)-at); length++ {
		isWord := !inWord(text, at-1) && !inWord(text, at+length)
		for _, form := range s.byStart[text[at:at+length]] {
			if strings.HasPrefix(text[at:], form) && (isWord || standsOut(form)) {
				end = max(end, at+len(form))
			}
		}
	}
	return end
}

func inWord(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// HideKey is Hide for a map's key. A key that is one lower-case word, such as "changed" or "password", stays:
// it would be a weak secret, and programs read results and objects by such keys.
func (s *Set) HideKey(key string) string {
	if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz_") == "" {
		return key
	}
	return s.Hide(key)
}
