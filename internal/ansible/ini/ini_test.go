package ini

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func spell(file *File) string {
	var parts []string
	for _, name := range file.Names {
		section, _ := file.Section(name)
		for _, entry := range section.Entries {
			parts = append(parts, fmt.Sprintf("%s.%s=%s", name, entry.Key, entry.Value))
		}
	}
	return strings.Join(parts, "|")
}

func TestParse(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		options Options
		want    string
	}{
		"both separators":       {text: "[s]\nA = 1\nb: x=y\r\n", want: "s.a=1|s.b=x=y"},
		"keys as written":       {text: "[s]\nA = 1\na = 2", options: Options{CaseSensitive: true}, want: "s.A=1|s.a=2"},
		"comments":              {text: "# a\n[s] x\n ; b\na = 1 ; c # d", want: "s.a=1 ; c # d"},
		"inline comments":       {text: "[s]\na = 1;2\t; c\nb = 3 # d", options: Options{InlineComments: true}, want: "s.a=1;2|s.b=3 # d"},
		"a value of many lines": {text: "[s]\na = 1\n  b = 2\n\n# c\n  [d]\n\ne = 3", want: "s.a=1\nb = 2\n\n[d]|s.e=3"},
		"indented settings":     {text: "[s]\n  a = 1\n  b = 2", want: "s.a=1|s.b=2"},
		"defaults":              {text: "[s]\na = 1\n[DEFAULT]\nb = 2\na = 3\n[t]\n[DEFAULT]", want: "s.b=2|s.a=1|t.b=2|t.a=3"},
		"a key alone":           {text: "[s]\nskip", options: Options{AllowNoValue: true}, want: "s.skip="},
	} {
		file, mistakes := Parse(c.text, c.options)
		assert.Empty(t, mistakes, name)
		assert.Equal(t, c.want, spell(file), name)
	}
}

func TestMistakes(t *testing.T) {
	const stray = "is neither a new section nor a setting in one"
	for text, want := range map[string][]Mistake{
		"a = 1":              {{1, stray}},
		"[s]\nskip\n= 1\n[]": {{2, stray}, {3, stray}, {4, stray}},
		"[s]\na = 1\nA = 2":  {{3, "repeats a setting"}},
		"[s]\n[t]\n[s]":      {{3, "repeats a section"}},
	} {
		_, mistakes := Parse(text, Options{})
		assert.Equal(t, want, mistakes, text)
	}
}

func TestInterpolate(t *testing.T) {
	file, _ := Parse("[DEFAULT]\nhost = h\n[s]\nurl = //%(Host)s/\nloop = %(loop)s", Options{})
	section, found := file.Section("s")
	require.True(t, found)
	for text, want := range map[string]string{"plain": "plain", "5%% of %(url)s%%": "5% of //h/%"} {
		got, err := section.Interpolate(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for text, want := range map[string]string{"5%": "%%", "%(absent)s": "%%", "%(host)d": "%%", "%(loop)s": "circle"} {
		_, err := section.Interpolate(text)
		assert.ErrorContains(t, err, want, text)
	}
}
