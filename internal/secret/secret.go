// Package secret remembers the values that must not be shown, and hides them in text.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/runner/runner/internal/value"
)

// Mask stands in for a secret.
const Mask = value.Mask

// A shorter secret is hidden only where it stands as a word, or it would shred all output.
const minInsideWords = 6

// isTelling picks the lines of a longer secret that are hidden on their own too: all but those that any file might have.
func isTelling(line string) bool {
	const shortest = 4
	return len(line) >= shortest && !strings.HasSuffix(line, ":") &&
		!strings.HasPrefix(line, "apiVersion: ") && !strings.HasPrefix(line, "kind: ")
}

// Set is the secrets of one run. The zero value is empty and ready.
type Set struct {
	mu    sync.RWMutex
	known map[string]bool
	// byStart holds each form under its first minInsideWords bytes, so that a thousand hosts' passwords cost no more than one.
	byStart map[string][]string
	// pairs marks the two bytes that a form may start with.
	pairs [256][256]bool
}

// Add registers a secret in its plain, escaped and base64 forms.
func (s *Set) Add(text string) {
	text = strings.TrimSpace(text)
	s.mu.Lock()
	defer s.mu.Unlock()
	if text == "" || s.known[text] {
		return
	}
	if s.known == nil {
		s.known, s.byStart = map[string]bool{}, map[string][]string{}
	}
	s.known[text] = true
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

// escapes spells text as it stands inside quotes: Go's, JSON's in three styles, YAML's and the shell's.
func escapes(text string) []string {
	forHTML, _ := json.Marshal(text)
	all := []string{
		strconv.Quote(text), string(forHTML), string(value.JSONStyle{}.Quote(nil, text)),
		string(value.JSONStyle{ASCII: true}.Quote(nil, text)),
	}
	for i, quoted := range all {
		all[i] = quoted[1 : len(quoted)-1]
	}
	return slices.Compact(append(all, strings.ReplaceAll(text, "'", "''"), strings.ReplaceAll(text, "'", `'"'"'`)))
}

func forms(text string) []string {
	const longestPassword = 1024
	all := append(escapes(text), text, url.QueryEscape(text), base64.StdEncoding.EncodeToString([]byte(text)))
	// A JSON document may itself be a string in one that is printed.
	if len(text) <= longestPassword {
		for _, once := range escapes(text) {
			all = append(all, escapes(once)...)
		}
	}
	// Inside a longer base64 text the secret starts at one of three offsets.
	for shift, skip := range []int{0, 2, 3} {
		padded := append(make([]byte, shift), text...)
		encoded := base64.RawStdEncoding.EncodeToString(padded)
		if stable := len(padded) * 8 / 6; stable-skip >= minInsideWords {
			all = append(all, encoded[skip:stable])
		}
	}
	// An excerpt, stdout_lines or an indented diff shows a secret of several lines one line at a time.
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if isTelling(line) {
				all = append(append(all, line), escapes(line)...)
			}
		}
	}
	return all
}

// Hide replaces every secret in text. Secrets that overlap become one mask.
func (s *Set) Hide(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	var out strings.Builder
	done := 0 // text up to here is in out, or behind its last mask
	for at := 0; at < len(text) && s.known != nil; at++ {
		if !s.pairs[text[at]][text[min(at+1, len(text)-1)]] {
			continue
		}
		end := s.longestAt(text, at)
		if end == at {
			continue
		}
		if at > done || done == 0 {
			out.WriteString(text[done:at] + Mask)
		}
		done = max(done, end)
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}

// longestAt returns the end of the longest secret that starts at a place, or that place.
func (s *Set) longestAt(text string, at int) int {
	end := at
	for length := 1; length <= min(minInsideWords, len(text)-at); length++ {
		if length < minInsideWords && (inWord(text, at-1) || inWord(text, at+length)) {
			continue
		}
		for _, form := range s.byStart[text[at:at+length]] {
			if strings.HasPrefix(text[at:], form) {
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
