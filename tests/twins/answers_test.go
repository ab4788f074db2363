package twins

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// judges lists the versions of ansible-core whose answers are kept.
func judges() []string { return []string{lab.AnsibleVersion, lab.OlderAnsibleVersion} }

func answerDir(version string) string {
	if version == lab.OlderAnsibleVersion {
		return "testdata/answers/older"
	}
	return "testdata/answers"
}

func answerFile(version string, seed uint64) string {
	return fmt.Sprintf("%s/%d.txt", answerDir(version), seed)
}

// keptSeeds are those that have an answer in testdata.
func keptSeeds(t *testing.T, version string) (seeds []uint64) {
	names, err := filepath.Glob(answerDir(version) + "/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, names)
	for _, name := range names {
		seed, err := strconv.ParseUint(strings.TrimSuffix(filepath.Base(name), ".txt"), 10, 64)
		require.NoError(t, err)
		seeds = append(seeds, seed)
	}
	return seeds
}

// keptAnswer fails if the answer is to another playbook, or from another Ansible.
func keptAnswer(t *testing.T, version string, seed uint64) string {
	text, err := os.ReadFile(answerFile(version, seed))
	require.NoError(t, err)
	answer, current := strings.CutPrefix(string(text), Heading(version, Generate(seed)))
	require.True(t, current, "%s is stale. To ask Ansible again, run: make twins-answers", answerFile(version, seed))
	return answer
}

func TestAnswersAreCurrent(t *testing.T) {
	for _, version := range judges() {
		for _, seed := range keptSeeds(t, version) {
			assert.Contains(t, keptAnswer(t, version, seed), "-- tasks of node")
		}
	}
}

func TestStatuses(t *testing.T) {
	got, err := Statuses(`{"event": "play"}
{"event": "task", "host": "b", "task": "Gathering Facts", "status": "unreachable"}
{"event": "task", "host": "b", "task": "ping5", "status": "ignored", "result": {"unreachable": true}}
{"event": "task", "host": "a", "task": "Gathering Facts", "status": "ok"}
{"event": "task", "host": "a", "task": "include1", "status": "skipped"}
{"event": "task", "host": "a", "task": "", "status": "skipped"}
{"event": "task", "host": "a", "task": "include_vars2", "status": "ok"}
{"event": "task", "host": "a", "task": "debug3", "status": "ok", "result": {"msg": "Done", "results": [{"msg": "x ."}, {"msg": "y ."}]}}
{"event": "task", "host": "a", "task": "role1-handler", "status": "ignored", "result": {"msg": "non-zero", "stdout": "partly"}}
{"event": "task", "host": "a", "task": "include4", "status": "failed"}
`)
	require.NoError(t, err)
	assert.Equal(t, `-- tasks of a --
Gathering Facts | ok
include_vars2 | ok
debug3 | ok | x | y
role1-handler | ignored | "partly"
include4 | failed
-- tasks of b --
Gathering Facts | unreachable
ping5 | unreachable
`, got)
}
