package jinja_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var update = flag.Bool("record", false, "rewrite the answers from real Ansible, which needs netaddr, jmespath and passlib")

// TestConformance runs testdata/*.txt. A case is the lines of a text, and then a line "=> " with what ansible-core 2.20 made of it.
func TestConformance(t *testing.T) {
	t.Setenv("LC_ALL", "C.UTF-8") // a case reads it, and Ansible had this value
	files, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			texts, wants := readCases(t, file)
			if *update {
				wants = askAnsible(t, "ansible", texts)
				var out bytes.Buffer
				for i, text := range texts {
					fmt.Fprintf(&out, "%s\n=> %s\n", text, wants[i])
				}
				require.NoError(t, os.WriteFile(file, out.Bytes(), 0o644))
			}
			s := testScope(t)
			for i, text := range texts {
				if got, err := verdict(t, s, text); got != wants[i] {
					t.Errorf("%s\n  want %s\n  got  %s %v", text, wants[i], got, err)
				}
			}
		})
	}
}

func readCases(t testing.TB, file string) (texts, wants []string) {
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	text := ""
	for line := range strings.Lines(string(data)) {
		if want, ok := strings.CutPrefix(line, "=>"); ok {
			texts = append(texts, strings.TrimSuffix(text, "\n"))
			wants = append(wants, strings.TrimSpace(want))
			text = ""
		} else {
			text += line
		}
	}
	require.NotEmpty(t, texts)
	require.Empty(t, text, "the last case has no answer")
	return texts, wants
}
