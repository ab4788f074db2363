package editor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/modules/builtin"
)

func newWorkspace(t *testing.T, files fstest.MapFS) (w *Workspace, dir string) {
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, files))
	require.NoError(t, os.Mkdir(filepath.Join(dir, ".git"), 0o755))
	return &Workspace{Modules: func() []*module.Module { return builtin.Modules() }}, dir
}

func TestWhatMayStandAtTheCursor(t *testing.T) {
	w, dir := newWorkspace(t, nil)
	const task, tasks = "play \"p\" {\n  task \"t\" {\n    ", "- hosts: all\n  tasks:\n    - "
	vocabulary := w.vocabulary(dir + "/site.hcl")
	for _, c := range []struct{ file, before, want string }{
		{"site.hcl", "play \"p\" {}\n", "hook"},
		{"site.hcl", "play \"p\" {\n  vars = { a = 1 } # {\n  ", "serial"},
		{"site.hcl", task, "lineinfile"},
		{"site.hcl", task + "file {\n mode = \"${x}\"\n ", "owner"},
		{"site.hcl", task + `file { state = "`, "directory"},
		{"site.hcl", task + "ping {}\n when = !(", "ansible_os_family"},
		{"site.hcl", task + `debug { msg = "a ${`, "cidrhost"},
		{"site.hcl", task + "shell {\n cmd = <<-E\n echo ", ""},
		{"site.hcl", task + "# ", ""},
		{"site.hcl", "play \"p\" {\n  role \"", "metallb"},
		{"roles/r/main.hcl", "", "handler"},
		{"roles/r/variables.hcl", "variable \"v\" {\n ", "sensitive"},
		{"roles/r/templates/a.j2", "{{ x | ", "to_nice_yaml"},
		{"roles/r/templates/a.j2", "{{ x }} ", ""},
		{"roles/r/tasks/main.yml", "- name: a\n  ", "copy"},
		{"group_vars/all.yml", "", "metallb_enabled"},
		{"group_vars/all.yml", "metallb_config:\r\n  address_pools:\r\n    a:\r\n      ", "ip_range"},
		{"group_vars/all.yml", "a: \"{{ lookup('", "env"},
		{"site.yml", "- hosts: all\n  ", "pre_tasks"},
		{"site.yml", tasks + "name: a\n      ansible.builtin.copy:\n        ", "dest"},
		{"site.yml", tasks + "file:\n        state: ", "absent"},
		{"site.yml", tasks + "when: x is not ", "defined"},
		{"site.yml", tasks + "shell: |\n        ", ""},
		{"compose.yml", "services:\n  ", ""},
	} {
		var names []string
		for _, word := range vocabulary.at(spotIn(filepath.Join(dir, c.file), c.before, len(c.before))) {
			names = append(names, word.Name)
		}
		if c.want == "" {
			assert.Empty(t, names, c.before)
		} else {
			assert.Contains(t, names, c.want, c.before)
		}
	}
}

func TestDefinitionsOutliveAMistake(t *testing.T) {
	const text = "play \"p\" {\nhosts = \"all\"\ntask \"t\" {\nping {}\nregister = \"pinged\"\n}\n" +
		"task \"u\" {\ndebug { msg = [pinged.failed, site.name] }\n}\n}\n"
	w, dir := newWorkspace(t, fstest.MapFS{
		"inventory/hosts": {Data: []byte("a\n")}, "inventory/group_vars/all.yml": {Data: []byte("site:\n  name: a\n")},
	})
	file := dir + "/site.hcl"
	w.Open(file, text)
	assert.Empty(t, w.Check(t.Context()))
	w.Open(file, text+"play {")
	assert.Len(t, w.Check(t.Context())[file], 1)
	for word, want := range map[string]source.Position{
		"pinged.": {File: file, Line: 5, Column: 13}, "site.": {File: dir + "/inventory/group_vars/all.yml", Line: 1, Column: 1},
	} {
		assert.Equal(t, []source.Position{want}, w.Definitions(Cursor{file, strings.Index(text, word)}))
	}
}

func TestOnlyTheSettingsMayRunAProgram(t *testing.T) {
	w, dir := newWorkspace(t, fstest.MapFS{"inventory/cloud": {Data: []byte("#!/bin/sh\ntouch \"$0.orig\"; echo {}\n"), Mode: 0o755}})
	w.Open(dir+"/site.hcl", `play "p" { hosts = "localhost" }`)
	assert.ErrorContains(t, w.Check(t.Context())[dir+"/inventory/cloud"], "only if its settings name it")
	assert.NoFileExists(t, dir+"/inventory/cloud.orig")
	w.Settings.Inventories = []string{dir + "/inventory"}
	w.Check(t.Context())
	assert.FileExists(t, dir+"/inventory/cloud.orig")
}

func TestNoChartIsFetched(t *testing.T) {
	w, dir := newWorkspace(t, fstest.MapFS{"hosts": {Data: []byte("a\n")}})
	w.Open(dir+"/site.hcl", "play \"p\" {\nhosts = \"all\"\ntask \"t\" {\nhelm {\nname = \"a\"\nrelease_namespace = \"a\"\n"+
		"chart_ref = \"./missing\"\n}\n}\n}\n")
	assert.Empty(t, w.Check(t.Context()))
}

func TestARoleThatNoPlaybookCallsIsChecked(t *testing.T) {
	w, dir := newWorkspace(t, fstest.MapFS{"roles/r/main.hcl": {}})
	file := dir + "/roles/r/main.hcl"
	w.Open(file, "task \"t\" {\ndebug { mgs = set_elsewhere }\n}\n")
	assert.EqualError(t, w.Check(t.Context())[file], file+`:2: Unknown argument "mgs" for debug. Did you mean "msg"?`)
}
