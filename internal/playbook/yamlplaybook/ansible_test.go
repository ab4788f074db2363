package yamlplaybook_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const answersFile = "-- ansible --\n"

var (
	runLine     = regexp.MustCompile(`(?m)^run:(.*)$`)
	printedLine = regexp.MustCompile(`(?m)^    "msg": ("> .*")$`)
)

// Each archive ends with what ansible-playbook 2.20 has printed for its run lines. RUNNER_ASK_ANSIBLE=1 asks it anew.
func TestPlaybooksGoAsInAnsible(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	require.NotEmpty(t, names)
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		path, _ := filepath.Abs(name)
		archive, want, _ := strings.Cut(string(text), answersFile)
		t.Run(filepath.Base(name), func(t *testing.T) {
			var got, asked, troubles string
			for _, line := range runLine.FindAllStringSubmatch(archive, -1) {
				enter(t, archive)
				printed, trouble := run(t.Context(), options(t, line[1]))
				got, troubles = got+line[0]+"\n"+printed, troubles+trouble
				if os.Getenv("RUNNER_ASK_ANSIBLE") != "" {
					asked += line[0] + "\n" + askAnsible(t, line[1])
				}
			}
			if asked != "" {
				want = asked
				require.NoError(t, os.WriteFile(path, []byte(archive+answersFile+asked), 0o644))
			}
			assert.Equal(t, want, got, troubles)
		})
	}
}

func askAnsible(t *testing.T, flags string) (printed string) {
	command := exec.Command("ansible-playbook", strings.Fields("-i a,b,c -c local -f 1 site.yml "+flags)...)
	command.Env = []string{"LC_ALL=C.UTF-8", "PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME")}
	output, err := command.Output()
	require.NotEmpty(t, output, "%v", err)
	for _, match := range printedLine.FindAllSubmatch(output, -1) {
		var line string
		require.NoError(t, json.Unmarshal(match[1], &line))
		printed += line + "\n"
	}
	return printed
}
