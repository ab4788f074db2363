package tests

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
)

// Each file in ansible/ holds one scenario for both tools. They must leave the same files, and fail alike.
func TestSameAsAnsible(t *testing.T) {
	names, _ := filepath.Glob("ansible/*.txtar")
	require.NotEmpty(t, names)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(name)
			require.NoError(t, err)
			p := newProject(t)
			for _, file := range archive.Files {
				p.write(file.Name, string(file.Data))
			}
			compareWithAnsible(t, p, strings.Fields(p.read("flags")))
		})
	}
}

func compareWithAnsible(t *testing.T, p *project, flags []string) {
	p.env = lab.AnsibleEnv(p.path("home"))
	if p.read("hosts") == "" {
		p.write("hosts", "[fleet]\na\nb\nc\nd\n")
	}
	results := map[string]map[string]string{}
	codes := map[string]int{}
	for tool, book := range map[string]string{"runner": "site.hcl", "ansible-playbook": "site.yml"} {
		p.must("mkdir", "-p", tool+"/a", tool+"/b", tool+"/c", tool+"/d")
		cmd := p.command(tool,
			append([]string{"-i", "hosts", "-c", "local", "-e",
				fmt.Sprintf(`{"root": "%s/{{ inventory_hostname }}", "runner_state_dir": %q}`, p.path(tool), p.path("state")),
				book}, flags...)...)
		out, _ := cmd.CombinedOutput()
		t.Logf("%s", out)
		results[tool] = p.tree(tool)
		codes[tool] = cmd.ProcessState.ExitCode()
	}
	require.Greater(t, len(results["runner"]), 4)
	require.Equal(t, results["ansible-playbook"], results["runner"])
	require.Equal(t, codes["ansible-playbook"], codes["runner"])
}

func TestFleetSameAsAnsible(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, os.CopyFS(p.dir, os.DirFS(outsideData(t, "lab/fleet"))))
	p.write("hosts", "[fleet]\na\n")
	p.write("site.hcl", p.read("fleet.hcl"))
	p.write("site.yml", p.read("fleet.yml"))
	compareWithAnsible(t, p, nil)
}

func TestInventoriesAsAnsibleListsThem(t *testing.T) {
	t.Parallel()
	dirs, _ := filepath.Glob(outsideData(t, "testdata/inventories") + "/*")
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		want, err := os.ReadFile(dir + "/want.json")
		require.NoError(t, err)
		assert.JSONEq(t, string(want), newProject(t).must("runner", "inventory", "-i", dir+"/inventory", "--list"), dir)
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
	text, _ := os.ReadFile(outsideData(t, "testdata/jinja-cases.json"))
	require.NoError(t, json.Unmarshal(text, &data))
	p := newProject(t)
	p.write("vars.json", string(data.Vars))
	for _, c := range data.Cases {
		definition, _ := json.Marshal(map[string]string{"it": c.Text})
		out, err := p.command("runner", "explain", "-i", "h,", "-e", "@vars.json", "-e", string(definition), "h", "it").CombinedOutput()
		if got, _, _ := strings.Cut(string(out), "\n"); assert.Equal(t, c.Error, err != nil, "%s: %s", c.Text, out) && !c.Error {
			assert.JSONEq(t, string(c.Want), strings.TrimPrefix(got, "it = "), c.Text)
		}
	}
}
