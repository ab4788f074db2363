package jinja_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

var (
	seed      = flag.Uint64("seed", 1, "the seed of the generated expressions")
	ask       = flag.Bool("ask", false, "ask the older Ansible, instead of reading its kept answers")
	generated = flag.Int("generated", 1000, "how many expressions to generate")
)

// generator expands the rules of testdata/grammar.yml at random.
type generator struct {
	*rand.Rand
	rules value.Value
}

func newGenerator(t testing.TB, seed uint64) generator {
	text, err := os.ReadFile("testdata/grammar.yml")
	require.NoError(t, err)
	rules, problems := value.ParseYAML("grammar.yml", text)
	require.Empty(t, problems)
	return generator{rand.New(rand.NewPCG(seed, 0)), rules.Raw()}
}

// expand picks one of a rule's lines, and expands each $RULE in it. Deeper down, it takes to the rule's leaves, if it has some.
func (g generator) expand(rule string, depth int) string {
	choices := g.rules.Field(rule).Text()
	if leaves, ok := g.rules.Lookup(rule + "_LEAF"); ok && depth+g.IntN(3) > 3 {
		choices = leaves.Text()
	}
	all := strings.Split(strings.ReplaceAll(strings.TrimSpace(choices), "\n", " ;; "), " ;; ")
	parts := strings.Split(all[g.IntN(len(all))], "$")
	for i, part := range parts[1:] {
		rest := strings.TrimLeft(part, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")
		parts[i+1] = g.expand(part[:len(part)-len(rest)], depth+1) + rest
	}
	return strings.Join(parts, "")
}

func TestGeneratedExpressionsAsInAnsible(t *testing.T) {
	g, s := newGenerator(t, *seed), testScope(t)
	texts := make([]string, *generated)
	for i := range texts {
		texts[i] = g.expand("TEMPLATE", 0)
	}
	answered := 0
	for i, want := range askAnsible(t, "ansible", texts) {
		got, err := verdict(t, s, texts[i])
		if got != want {
			t.Errorf("%s\n  want %s\n  got  %s %v", texts[i], want, got, err)
		} else if err == nil {
			answered++
		}
	}
	require.Greater(t, answered, len(texts)/2, "most of the texts should have a value, or little is compared")
}
