package scenarios

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// Each file in ansible/ holds one scenario for both tools. They must leave the same files, and fail alike.
func TestSameAsAnsible(t *testing.T) {
	names, _ := filepath.Glob("testdata/ansible/*.txtar")
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			p := labtest.NewProject(t)
			for _, file := range archive.Files {
				p.Write(file.Name, string(file.Data))
			}
			compareWithAnsible(t, p, strings.Fields(p.Read("flags")))
		})
	}
}

func compareWithAnsible(t *testing.T, p *labtest.Project, flags []string) {
	p.Env = lab.AnsibleEnv(p.Path("home"))
	if p.Read("hosts") == "" {
		p.Write("hosts", "[fleet]\na\nb\nc\nd\n")
	}
	results := map[string]map[string]string{}
	codes := map[string]int{}
	for tool, book := range map[string]string{"runner": "site.hcl", "ansible-playbook": "site.yml"} {
		p.Must("mkdir", "-p", tool+"/a", tool+"/b", tool+"/c", tool+"/d")
		cmd := p.Command(tool,
			append([]string{"-i", "hosts", "-c", "local", "-e",
				fmt.Sprintf(`{"root": "%s/{{ inventory_hostname }}", "runner_state_dir": %q}`, p.Path(tool), p.Path("state")),
				book}, flags...)...)
		out, _ := cmd.CombinedOutput()
		t.Logf("%s", out)
		results[tool] = p.Tree(tool)
		codes[tool] = cmd.ProcessState.ExitCode()
	}
	require.Greater(t, len(results["runner"]), 4)
	require.Equal(t, results["ansible-playbook"], results["runner"])
	require.Equal(t, codes["ansible-playbook"], codes["runner"])
}
