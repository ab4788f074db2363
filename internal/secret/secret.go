// Package secret remembers the values that must not be shown, and hides them in text.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

// Mask stands in for a secret.
const Mask = "********"

// A shorter secret is hidden only where it stands as a word, or it would shred all output.
const minInsideWords = 6

// A shorter line of a longer secret, such as "apiVersion: v1", is not a secret on its own.
const minLine = 16

// Keeper is the part of a Set that modules use.
type Keeper interface {
	Add(text string)
	Hide(text string) string
}

// Set is the secrets of one run. The zero value is empty and ready.
type Set struct {
	mu     sync.RWMutex
	known  map[string]bool
	forms  map[string]bool
	sorted []string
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
		s.known, s.forms = map[string]bool{}, map[string]bool{}
	}
	s.known[text], s.sorted = true, nil
	for _, form := range forms(text) {
		s.forms[form] = true
	}
}

// AddValue registers every string and number inside v.
func (s *Set) AddValue(v cty.Value) {
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String || v.Type() == cty.Number:
		s.Add(value.Text(v))
	case v.CanIterateElements():
		for _, inner := range v.Elements() {
			s.AddValue(inner)
		}
	}
}

func forms(text string) []string {
	quoted := strconv.Quote(text)
	escaped, _ := json.Marshal(text)
	all := []string{
		text, quoted[1 : len(quoted)-1], string(escaped[1 : len(escaped)-1]), url.QueryEscape(text),
		strings.ReplaceAll(text, "'", "''"), base64.StdEncoding.EncodeToString([]byte(text)),
	}
	// Inside a longer base64 text the secret starts at one of three offsets.
	for shift, skip := range []int{0, 2, 3} {
		padded := append(make([]byte, shift), text...)
		encoded := base64.RawStdEncoding.EncodeToString(padded)
		if stable := len(padded) * 8 / 6; stable-skip >= minInsideWords {
			all = append(all, encoded[skip:stable])
		}
	}
	// An excerpt shows a secret of several lines one line at a time.
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); len(line) >= minLine && !strings.HasSuffix(line, ":") {
				all = append(all, line)
			}
		}
	}
	return all
}

func (s *Set) longestFirst() []string {
	s.mu.RLock()
	sorted, empty := s.sorted, len(s.forms) == 0
	s.mu.RUnlock()
	if sorted != nil || empty {
		return sorted
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sorted = slices.SortedFunc(maps.Keys(s.forms), func(a, b string) int { return len(b) - len(a) })
	return s.sorted
}

// Hide replaces every secret in text. Secrets that overlap become one mask.
func (s *Set) Hide(text string) string {
	var hidden []bool
	for _, form := range s.longestFirst() {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], form)
			if at < 0 {
				break
			}
			from += at
			end := from + len(form)
			if len(form) < minInsideWords && (inWord(text, from-1) || inWord(text, end)) {
				continue
			}
			if hidden == nil {
				hidden = make([]bool, len(text))
			}
			for i := from; i < end; i++ {
				hidden[i] = true
			}
			from = end - 1
		}
	}
	if hidden == nil {
		return text
	}
	var b strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			b.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			b.WriteString(Mask)
		}
	}
	return b.String()
}

func inWord(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	c := text[i]
	return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// HideValue is Hide for every string and number inside v.
func (s *Set) HideValue(v cty.Value) cty.Value {
	if len(s.longestFirst()) == 0 {
		return v
	}
	return value.MapLeaves(v, func(leaf cty.Value) cty.Value {
		text := value.Text(leaf)
		if hidden := s.Hide(text); hidden != text && leaf.Type() != cty.Bool {
			return cty.StringVal(hidden)
		}
		return leaf
	})
}
