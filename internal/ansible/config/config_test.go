package config

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
)

// enter goes to an empty folder that is also the home, with no ANSIBLE_* variable set.
func enter(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("HOME", dir)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "ANSIBLE_") {
			t.Setenv(name, "")
		}
	}
}

func load(t *testing.T, text string, environment map[string]string) (*Settings, source.Problems) {
	enter(t)
	require.NoError(t, os.Mkdir("etc", 0o755))
	require.NoError(t, os.WriteFile("etc/ansible.cfg", []byte(text), 0o644))
	t.Setenv("ANSIBLE_CONFIG", "etc")
	for name, text := range environment {
		t.Setenv(name, text)
	}
	return Load(source.NewFiles(nil))
}

func TestSettings(t *testing.T) {
	user := func(s *Settings) any { return s.User }
	roles := func(s *Settings) any { return s.RolesPath }
	roleVars := func(s *Settings) any { return []bool{s.PrivateRoles, s.PublicRoles} }
	for name, c := range map[string]struct {
		text        string
		environment map[string]string
		pick        func(*Settings) any
		want        any
	}{
		"quotes and a comment": {text: "[defaults]\nRemote_User: 'me' ; not root", pick: user, want: "me"},
		"another section":      {text: "[other]\nremote_user = me", pick: user, want: ""},
		"DEFAULT":              {text: "[DEFAULT]\nremote_user = me\n[defaults]", pick: user, want: "me"},
		"the environment wins": {"[defaults]\nremote_user = me", map[string]string{"ANSIBLE_REMOTE_USER": "you"}, user, "you"},
		"paths from the file": {
			"[defaults]\nroles_path = a:/b:$PLACE/c", map[string]string{"PLACE": "/p"}, roles, []string{"etc/a", "/b", "/p/c"},
		},
		"paths from the environment": {"", map[string]string{"ANSIBLE_ROLES_PATH": "a"}, roles, []string{"a"}},
		"home": {
			text: "[defaults]\nhome = /h", pick: func(s *Settings) any { return s.Plugins["action"] },
			want: []string{"/h/plugins/action", "/usr/share/ansible/plugins/action"},
		},
		"a list over lines": {text: "[tags]\nrun =\n  a,\n  'b'", pick: func(s *Settings) any { return s.Tags }, want: []string{"a", "b"}},
		"the timeout of SSH": {
			text: "[defaults]\ntimeout = 5\n[ssh_connection]\ntimeout = 7", pick: func(s *Settings) any { return s.Timeout }, want: 7,
		},
		"a % stays": {
			text: "[ssh_connection]\nssh_args = -o ControlPath=%h", pick: func(s *Settings) any { return s.SSHArgs },
			want: "-o ControlPath=%h",
		},
		"vault identities": {
			text: "[defaults]\nvault_identity_list = a@file, b@prompt",
			pick: func(s *Settings) any { return []any{s.VaultPasswordFiles, s.AskVaultPass} }, want: []any{[]string{"a@file"}, true},
		},
		"private_role_vars unset": {pick: roleVars, want: []bool{false, false}},
		"private_role_vars off":   {text: "[defaults]\nprivate_role_vars = no", pick: roleVars, want: []bool{false, true}},
	} {
		t.Run(name, func(t *testing.T) {
			settings, problems := load(t, c.text, c.environment)
			assert.Empty(t, problems)
			assert.Equal(t, c.want, c.pick(settings))
		})
	}
}

func TestProblems(t *testing.T) {
	for text, c := range map[string]struct {
		want      string
		isWarning bool
	}{
		"forks = 5":                                {want: "ansible.cfg:1: Invalid line"},
		"[defaults]\nforks = 5\nforks = 6":         {want: "repeats a setting"},
		"[defaults]\nforks = many":                 {want: "ansible.cfg:2: "},
		"[defaults]\nno_log = maybe":               {want: "counts as false", isWarning: true},
		"[defaults]\nhash_behaviour = join":        {want: "one of replace, merge"},
		"[inventory]\nignore_patterns = (":         {want: "missing closing )"},
		"[defaults]\nyaml_valid_extensions = .yml": {want: "does not have the setting yaml_valid_extensions"},
		"[defaults]\nprecedence = all_plays":       {want: "does not have the setting precedence"},
		"[defaults]\nlog_path = log":               {want: "No log is written", isWarning: true},
	} {
		t.Run(c.want, func(t *testing.T) {
			_, problems := load(t, text, nil)
			require.Len(t, problems, 1)
			assert.ErrorContains(t, problems[0], c.want)
			assert.Equal(t, c.isWarning, problems[0].Warning)
		})
	}
}

func TestHarmlessValuesPass(t *testing.T) {
	_, problems := load(t, "[defaults]\njinja2_extensions = jinja2.ext.do,jinja2.ext.loopcontrols\nfact_caching = jsonfile\n"+
		"yaml_valid_extensions = .json, .yml, .yaml", nil)
	assert.Empty(t, problems)
}

func TestWhichFileIsRead(t *testing.T) {
	enter(t)
	for _, name := range []string{"ansible.cfg", ".ansible.cfg"} {
		require.NoError(t, os.WriteFile(name, nil, 0o644))
	}
	settings, _ := Load(source.NewFiles(nil))
	assert.Equal(t, "ansible.cfg", settings.File)

	require.NoError(t, os.Chmod(".", 0o777))
	settings, problems := Load(source.NewFiles(nil))
	assert.Equal(t, source.ExpandHome("~/.ansible.cfg"), settings.File)
	require.Len(t, problems, 1)
	assert.ErrorContains(t, problems[0], "anybody may write")
}
