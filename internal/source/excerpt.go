package source

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

// A file that does not parse has no known secrets yet, so an excerpt hides what looks like one.
var secretLooking = regexp.MustCompile(`(?i)((?:pass(?:word|wd|phrase)?|secret|token)["']?\s*[:=]\s*)\S.*`)

const maxExcerpt = 240

// Describe writes a problem with its excerpt. mask hides secrets in it.
func (f *Files) Describe(p *Problem, mask func(string) string) string {
	var b strings.Builder
	kind := "Error"
	if p.Warning {
		kind = "Warning"
	}
	fmt.Fprintf(&b, "%s: %s\n", kind, mask(p.Summary))
	if file, number := p.Where.File, p.Where.Line; number > 0 {
		fmt.Fprintf(&b, "\n  on %s line %d", file, number)
		if p.Where.Column > 0 {
			fmt.Fprintf(&b, ", column %d", p.Where.Column)
		}
		b.WriteString(":\n")
		b.WriteString(f.excerpt(file, number, mask))
	} else if file != "" {
		fmt.Fprintf(&b, "\n  in %s\n", file)
	}
	if p.Detail != "" {
		fmt.Fprintf(&b, "\n%s\n", mask(p.Detail))
	}
	return b.String()
}

// excerpt is "" for a line that may not be shown.
func (f *Files) excerpt(file string, number int, mask func(string) string) string {
	line, ok := f.line(file, number)
	if !ok {
		return ""
	}
	line = mask(line)
	if len(line) > maxExcerpt {
		line = strings.ToValidUTF8(line[:maxExcerpt], "") + "…"
	}
	return fmt.Sprintf("%4d: %s\n", number, secretLooking.ReplaceAllString(line, "${1}********"))
}

// Remember keeps text for excerpts under name.
func (f *Files) Remember(name string, text []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.texts[name] = text
}

func (f *Files) line(name string, number int) (string, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for line := range bytes.Lines(f.texts[name]) {
		number--
		if number == 0 {
			return strings.TrimRight(string(line), "\n"), true
		}
	}
	return "", false
}
