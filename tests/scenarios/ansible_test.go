package scenarios

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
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

func TestFleetSameAsAnsible(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS(labtest.OutsideData(t, "lab/fleet"))))
	p.Write("hosts", "[fleet]\na\n")
	p.Write("site.hcl", p.Read("fleet.hcl"))
	p.Write("site.yml", p.Read("fleet.yml"))
	compareWithAnsible(t, p, nil)
}

func TestInventoriesAsAnsibleListsThem(t *testing.T) {
	t.Parallel()
	dirs, _ := filepath.Glob(labtest.OutsideData(t, "testdata/inventories") + "/*")
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		want, err := os.ReadFile(dir + "/want.json")
		require.NoError(t, err)
		assert.JSONEq(t, string(want), labtest.NewProject(t).Must("runner", "inventory", "-i", dir+"/inventory", "--list"), dir)
	}
}

func TestJinjaCases(t *testing.T) {
	t.Parallel()
	var data struct {
		Vars  json.RawMessage
		Cases []struct {
			Text  string
			Want  json.RawMessage
			Error bool
		}
	}
	text, _ := os.ReadFile(labtest.OutsideData(t, "testdata/jinja-cases.json"))
	require.NoError(t, json.Unmarshal(text, &data))
	p := labtest.NewProject(t)
	p.Write("vars.json", string(data.Vars))
	for _, c := range data.Cases {
		definition, _ := json.Marshal(map[string]string{"it": c.Text})
		out, err := p.Command("runner", "explain", "-i", "h,", "-e", "@vars.json", "-e", string(definition), "h", "it").CombinedOutput()
		if got, _, _ := strings.Cut(string(out), "\n"); assert.Equal(t, c.Error, err != nil, "%s: %s", c.Text, out) && !c.Error {
			assert.JSONEq(t, string(c.Want), strings.TrimPrefix(got, "it = "), c.Text)
		}
	}
}
