package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestNeovimUsesTheLanguageServer(t *testing.T) {
	t.Parallel()
	_, err := exec.LookPath("nvim")
	require.NoError(t, err, "tests/tools.sh test gets Neovim")
	p := labtest.NewProject(t)
	p.Write("inventory/hosts.ini", "[kube_control_plane]\nnode1\n")
	p.Write("inventory/group_vars/all.yml", "# Ours.\ngreeting: hello\n")
	p.Write("site.hcl", `play "Site" {
  hosts = "all"
  task "Write" {
    copy {
      content = "🙂 ${upper(greeting)}"
      dest    = "/tmp/x"
    }
  }
  role "metallb" { when = metallb_enabled }
}
`)
	p.Write("site.yml", "- hosts: all\n  tasks:\n    - debug:\n        msg: hello\n")
	script, err := os.ReadFile("testdata/neovim.lua")
	require.NoError(t, err)
	p.Write("neovim.lua", string(script))
	var seen struct {
		Sound, Misspelt, Mended, InGroupVars, InYAML []string
		Arguments, Modules, Keys                     []string
		Function, Module, Variable                   string
		Own, Builtin                                 []string
		ExitCode                                     *int
	}
	require.NoError(t, json.Unmarshal([]byte(p.Must("nvim", "--headless", "--clean", "-n", "-l", "neovim.lua")), &seen))

	assert.Empty(t, seen.Sound)
	assert.Equal(t, []string{`5: Unknown variable "greting". Did you mean "greeting"?`}, seen.Misspelt)
	assert.Empty(t, seen.Mended)
	assert.Equal(t, []string{`5: Unknown key "layer_2" in metallb_config. Did you mean "layer2"?`}, seen.InGroupVars)
	assert.Equal(t, []string{`4: 'greting' is undefined. Did you mean "greeting"?`}, seen.InYAML)
	assert.Subset(t, seen.Arguments, []string{"dest", "mode"})
	assert.Subset(t, seen.Modules, []string{"copy", "kube", "when"})
	assert.Subset(t, seen.Keys, []string{"address_pools", "layer2"})
	assert.Contains(t, seen.Function, "upper(text)")
	assert.Contains(t, seen.Module, "dest (string; required)")
	assert.Contains(t, seen.Variable, "metallb_enabled (bool; default false)")
	assert.Equal(t, []string{"all.yml: greeting: hello"}, seen.Own)
	assert.Equal(t, []string{`variables.hcl: variable "metallb_enabled" {`}, seen.Builtin)
	assert.Equal(t, new(0), seen.ExitCode)
	assert.NotContains(t, p.Read("site.hcl"), "greting", "nothing was saved")
}
