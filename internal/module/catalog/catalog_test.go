package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

func TestWhichModuleANameMeans(t *testing.T) {
	root := t.TempDir()
	const script, python, demo = "#!/bin/sh\n", "from ansible.module_utils.basic import *\n", "collections/ansible_collections/my/demo/"
	for name, text := range map[string]string{
		"core/module_utils/basic.py": "", "core/modules/git.py": python, "core/modules/fetch.py": python,
		"core/plugins/action/fetch.py": "",
		"core/config/ansible_builtin_runtime.yml": "plugin_routing: {modules: {old: {redirect: my.demo.moved}, " +
			"lost: {redirect: no.such.one}}}",
		"role/library/ping.sh": script, "role/library/both.sh": script, "role/library/both.py": python,
		"role/library/notes.md": "",
		"role/library/win.ps1":  "#!powershell\n", "role/library/bare": "echo\n", "role/action_plugins/act.py": "",
		"book/library/both.py": python, "book/library/cloud/deep.py": python,
		demo + "plugins/modules/thing.py": python, demo + "plugins/modules/sync.py": python, demo + "plugins/action/sync.py": "",
		demo + "meta/runtime.yml": "plugin_routing: {modules: {moved: {redirect: my.demo.thing}, loop: {redirect: my.demo.loop}, " +
			"native: {redirect: other.place.sysctl}, gone: {tombstone: {warning_text: Use thing.}}}}",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	t.Setenv(content.CoreVariable, root+"/core")
	files := source.NewFiles(nil)
	settings := func() *config.Settings { return &config.Settings{CollectionsPath: []string{root + "/collections"}} }
	ours := []*module.Module{{Name: "ping", Summary: "ours"}, {Name: "sysctl", Aliases: []string{"other.place.sysctl"}, Summary: "ours"}}
	c := New(ours, files, settings)
	in := content.Search{Roots: []string{root + "/role", root + "/book"}}
	outcome := func(m *module.Module, err error) string {
		if err != nil {
			return err.Error()
		}
		return m.Summary
	}
	for name, want := range map[string]string{
		"ping": "role/library/ping.sh", "ansible.legacy.ping": "role/library/ping.sh", "ansible.builtin.ping": "ours",
		"both": "role/library/both.py", "deep": "book/library/cloud/deep.py", "git": "core/modules/git.py",
		"ansible.builtin.both": "unknown module", "notes": "unknown module", "thing": "unknown module",
		"../role/library/both": "unknown module",
		"my.demo.thing":        "modules/thing.py", "old": "modules/thing.py", "my.demo.native": "ours", "other.place.sysctl": "ours",
		"no.such.one": "no.such is not installed", "lost": "is now no.such.one", "my.demo.gone": "Use thing.",
		"my.demo.loop": "in a circle",
		"act":          "action plug-in", "fetch": "action plug-in", "my.demo.sync": "action plug-in",
		"win": "PowerShell", "bare": "interpreter line",
	} {
		assert.Contains(t, outcome(c.ForAnsible(name, in)), want, name)
	}
	assert.Equal(t, "ours", outcome(c.ForHCL("ping", in)))
	assert.Contains(t, outcome(c.ForHCL("both", in)), "role/library/both.py")
	in.Collections = []string{"no.such", "my.demo"}
	assert.Contains(t, outcome(c.ForAnsible("thing", in)), "modules/thing.py")

	t.Setenv(content.CoreVariable, root)
	_, err := New(nil, files, settings).ForAnsible("both", in)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "needs Ansible's module_utils")
}
