package jinja_test

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/jinja/filters"
)

var (
	olderAnsible = flag.String("older", "../../../.lab/ansible-2.17/bin/ansible", "the judge before 2.19; tests/tools.sh older installs this")
	isOldest     = flag.Bool("oldest", false, "that judge is 2.14 or 2.15")
)

// TestOlderDialects compares the written texts and the generated ones with the kept answers of ansible-core 2.17.6.
// With -record it asks for those anew, and with -ask it asks and keeps nothing, as for another -seed or -older.
func TestOlderDialects(t *testing.T) {
	t.Setenv("LC_ALL", "C.UTF-8")
	texts := textsForOlder(t)
	for name, dialect := range map[string]jinja.Dialect{"older": jinja.Older, "native": jinja.OlderNative} {
		t.Run(name, func(t *testing.T) {
			s := testScope(t)
			s.dialect = dialect
			if *isOldest {
				s.renderer.UseOlderFilters(func() filters.Dialect { return filters.OldestAnsible })
			}
			same := 0
			for i, want := range olderAnswers(t, "testdata/older/"+name+".answers", texts, dialect) {
				got, err := verdict(t, s, texts[i])
				got = strings.ReplaceAll(got, s.renderer.OmitText().AsString(), "OMIT")
				switch {
				case isKnownToDiffer(texts[i], want):
				case isFailure(want) && (isFailure(got) || dialectIsLenient(t, texts[i])):
				case got != want:
					t.Errorf("%s\n  want %s\n  got  %s %v", texts[i], want, got, err)
				default:
					same++
				}
			}
			assert.Greater(t, same, len(texts)/2, "most of the texts should have a value, or little is compared")
		})
	}
}

// isKnownToDiffer picks out the texts in which 2.17 prints its own insides, or passes over an option that 2.18 has.
func isKnownToDiffer(text, want string) bool {
	has := func(whole string, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(whole, part) })
	}
	// The scope of these tests drops omit from variables. The playbooks in yamlplaybook's tests cover that.
	return has(text, "query('sequence', start=", "interpolation=false", "no_such_setting", "{{ sparse }}") ||
		// Other judges: 2.16 passes over keycol, and the test timedout of 2.18 gives the period.
		has(text, "keycol=") && has(want, "|[]") || has(text, "is timedout") && has(want, ", 1]") ||
		has(want, "<built-in method", "AnsibleUndefined(", text) || want == "Undefined" ||
		// Under jinja2_native, Jinja prints a constant while it compiles, and -inf cannot be read back.
		has(text, "-.inf") && strings.HasPrefix(want, `"[`)
}

func isFailure(verdict string) bool { return verdict == "error" || verdict == "undefined" }

// dialectIsLenient reports whether a text has a value in the current dialect. Where only older versions fail, runner does not.
func dialectIsLenient(t *testing.T, text string) bool {
	_, err := testScope(t).value(text)
	return err == nil
}

// textsForOlder starts with testdata/older/texts, which has one on each line, and ¶ for a line break.
func textsForOlder(t *testing.T) []string {
	own, err := os.ReadFile("testdata/older/texts")
	require.NoError(t, err)
	texts := strings.Split(strings.TrimSpace(string(own)), "\n")
	for i, text := range texts {
		texts[i] = strings.ReplaceAll(text, "¶", "\n")
	}
	for _, name := range []string{"changes", "filters", "lookups", "statements", "syntax", "undefined"} {
		written, _ := readCases(t, filepath.Join("testdata", name+".txt"))
		texts = append(texts, written...)
	}
	g := newGenerator(t, *seed)
	for range *generated {
		texts = append(texts, g.expand("TEMPLATE", 0))
	}
	return texts
}

// olderAnswers reads a file whose first line is a checksum of the texts, and whose other lines are the answers.
func olderAnswers(t *testing.T, file string, texts []string, dialect jinja.Dialect) []string {
	heading := fmt.Sprintf("%x\n", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))
	if *update || *ask {
		answers := askAnsible(t, *olderAnsible, texts, fmt.Sprint("ANSIBLE_JINJA2_NATIVE=", dialect == jinja.OlderNative),
			"ANSIBLE_JINJA2_EXTENSIONS=jinja2.ext.do,jinja2.ext.loopcontrols")
		if *update {
			require.NoError(t, os.WriteFile(file, []byte(heading+strings.Join(answers, "\n")+"\n"), 0o644))
		}
		return answers
	}
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	answers, isCurrent := strings.CutPrefix(string(kept), heading)
	require.True(t, isCurrent, "%s is for other texts. Run tests/tools.sh older, and then this test with -record", file)
	return strings.Split(strings.TrimSuffix(answers, "\n"), "\n")
}
