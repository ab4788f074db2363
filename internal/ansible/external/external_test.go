package external

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func TestStyleOf(t *testing.T) {
	for text, want := range map[string]style{
		"#!/bin/sh\n. $1":                       keyValueFile,
		"#!/bin/sh\n# WANT_JSON":                jsonFile,
		"args = '" + argsMarker + "'":           jsonInSource,
		"from ansible.module_utils.basic":       ansibleModule,
		"from ..module_utils import x":          ansibleModule,
		"# WANT_JSON\n" + commonMarker:          ansibleModule,
		"#!powershell\n":                        powerShell,
		"\x7fELF\x00 from ansible.module_utils": binary,
	} {
		assert.Equal(t, want, styleOf([]byte(text)), "%q", text)
	}
}

func TestLoad(t *testing.T) {
	t.Setenv(content.CoreVariable, t.TempDir())
	index := &content.Index{Core: func() (content.Core, error) { return content.FindCore(t.Context()) }}
	for text, wantErr := range map[string]string{
		"#!/bin/sh\ncat answer.json":      "",
		"\x7fELF\x00":                     "",
		"echo {}":                         "is missing its interpreter line",
		"#!powershell":                    "Windows hosts are not supported",
		"from ansible.module_utils.basic": "has no module_utils/basic.py",
	} {
		file := filepath.Join(t.TempDir(), "own")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		m, err := new(Loader).Load(Source{Name: "own", File: file, Content: index})
		if wantErr != "" {
			assert.ErrorContains(t, err, wantErr, "%q", text)
			continue
		}
		require.NoError(t, err)
		assert.True(t, m.ReturnsFacts, "any module may return facts")
	}
}

func TestResultOf(t *testing.T) {
	for stdout, want := range map[string]struct {
		changed, failed, declined bool
		values, facts, warnings   string
	}{
		"motd\n{\"changed\": 1,\n\"a\": 2}\nbye":         {changed: true, values: `{"a":2}`},
		`{"rc": 1}`:                                      {failed: true, values: `{"rc":1}`},
		`{"rc": 1, "failed": false}`:                     {values: `{"rc":1}`},
		`{"skipped": true, "_ansible_x": 1}`:             {declined: true, values: `{}`},
		`{"stdout": "a\nb"}`:                             {values: `{"stdout":"a\nb","stdout_lines":["a","b"]}`},
		`{"rules": {"z": 1, "a": 2}, "add_host": {}}`:    {values: `{"rules":{"z":1,"a":2}}`},
		`{"warnings": ["a", {"event": {"msg": "b"}}]}`:   {values: `{}`, warnings: "a b"},
		`{"ansible_facts": {"r": 1, "ansible_host": 2}}`: {values: `{}`, facts: `{"r":1}`},
		"no JSON": {failed: true, values: `{"module_stderr":"","module_stdout":"no JSON","rc":0}`},
	} {
		got, _ := resultOf(module.Output{Stdout: []byte(stdout)})
		assert.Equal(t, []bool{want.changed, want.failed, want.declined}, []bool{got.Changed, got.Failed, got.Declined}, stdout)
		assert.Equal(t, want.values, string(value.JSONStyle{AsWritten: true}.Append(nil, value.Object(got.Values), 0)), stdout)
		assert.Equal(t, want.warnings, strings.Join(got.Warnings, " "), stdout)
		assert.Equal(t, cmp.Or(want.facts, "{}"), value.Object(got.HostFacts).JSON(), stdout)
	}
}

// variables is an Env that has nothing else.
type variables struct {
	module.Env
	texts map[string]string
}

func (v variables) Variable(name string) (value.Value, error) {
	if text, has := v.texts[name]; has {
		return value.String(text), nil
	}
	return value.Null(), nil
}

func TestInterpreter(t *testing.T) {
	for _, c := range []struct{ shebang, setting, variable, text, want string }{
		{shebang: "/bin/sh -e", want: "/bin/sh -e"},
		{shebang: "/bin/bash -e", variable: "ansible_bash_interpreter", text: "/usr/bin/env bash", want: "/usr/bin/env bash -e"},
		{shebang: "/usr/bin/python", want: "sh -c " + discover + " sh"},
		{shebang: "/usr/bin/python3", setting: "/opt/python", want: "/usr/bin/python3"},
		{setting: "/opt/python", want: "/opt/python"},
		{setting: "/opt/python", variable: "ansible_python_interpreter", text: "/own/python", want: "/own/python"},
	} {
		index := &content.Index{Settings: func() *config.Settings { return &config.Settings{Interpreter: c.setting} }}
		p := &program{Source: Source{Content: index}, shebang: strings.Fields(c.shebang)}
		got, err := p.interpreter(&module.Call{Env: variables{texts: map[string]string{c.variable: c.text}}})
		require.NoError(t, err)
		assert.Equal(t, c.want, strings.Join(got, " "), c)
	}
}

func TestMapsReachAModuleInTheirOwnOrder(t *testing.T) {
	rules, err := value.FromJSON(`{"zebra": 1, "all": 2}`)
	require.NoError(t, err)
	call := &module.Call{Args: module.Args{"rules": rules}, Env: variables{}}
	for _, s := range []style{keyValueFile, jsonFile, ansibleModule, binary} {
		p := &program{style: s}
		assert.Regexp(t, `zebra\W+1\W+all\W+2`, string(p.command(call, []string{"sh"}).Stdin), "style %d", s)
	}
}
