//go:build testdata

package scenarios

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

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
