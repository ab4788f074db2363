//go:build system

package twins

import (
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

var (
	record    = flag.String("record", "", `ask Ansible for these seeds, or for "all" that are kept, and keep its answers`)
	soak      = flag.Duration("soak", 0, "go on with new seeds beside Ansible for this long")
	firstSeed = flag.Uint64("seed", uint64(time.Now().Unix()), "the seed that -soak starts with")
	judge     = flag.String("ansible", lab.AnsibleVersion, "the version to ask, which may also be "+lab.OlderAnsibleVersion)
	file      = flag.String("playbook", "", "compare this archive, such as a seed's files that are being cut down")
)

func TestMain(m *testing.M) { labtest.Main(m) }

// TestTwins needs no Ansible unless a flag asks for it.
func TestTwins(t *testing.T) {
	switch {
	case *record != "":
		recordAnswers(t)
	case *soak > 0:
		compareNewSeeds(t)
	case *file != "":
		playbook, err := txtar.ParseFile(*file)
		require.NoError(t, err)
		compare(t, *judge, playbook, ask(t, playbook))
	default:
		for _, version := range judges() {
			compareKeptSeeds(t, version)
		}
	}
}

func compareKeptSeeds(t *testing.T, version string) {
	for _, seed := range keptSeeds(t, version) {
		t.Run(fmt.Sprint(version, "-", seed), func(t *testing.T) {
			t.Parallel()
			compare(t, version, Generate(seed), keptAnswer(t, version, seed))
		})
	}
}

func compareNewSeeds(t *testing.T) {
	end := time.Now().Add(*soak)
	for seed := *firstSeed; time.Now().Before(end); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			playbook := Generate(seed)
			compare(t, *judge, playbook, ask(t, playbook))
		})
	}
}

func recordAnswers(t *testing.T) {
	for _, seed := range seedsToRecord(t) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			playbook := Generate(seed)
			answer := ask(t, playbook)
			require.NoError(t, os.WriteFile(answerFile(*judge, seed), []byte(Heading(*judge, playbook)+answer), 0o644))
			compare(t, *judge, playbook, answer)
		})
	}
}

func seedsToRecord(t *testing.T) (seeds []uint64) {
	if *record == "all" {
		return keptSeeds(t, *judge)
	}
	for word := range strings.FieldsSeq(*record) {
		seed, err := strconv.ParseUint(word, 10, 64)
		require.NoError(t, err)
		seeds = append(seeds, seed)
	}
	return seeds
}
