package jinja_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// verdict is what a text comes to, in the words of testdata/action_plugins/judge.py.
func verdict(t testing.TB, s *scope, text string) (string, error) {
	v, err := s.value(text)
	if value.IsUndefined(err) {
		return "undefined", err
	}
	if err != nil {
		return "error", err
	}
	shown, err := python.Repr(v)
	require.NoError(t, err, text)
	return shown, nil
}

// testScope has the variables and files that Ansible is given.
func testScope(t testing.TB) *scope {
	variables, err := os.ReadFile("testdata/vars.yml")
	require.NoError(t, err)
	return newScope(t, string(variables), "testdata/templates", "testdata/files", "testdata")
}

// askAnsible returns the verdicts of one real Ansible process.
func askAnsible(t *testing.T, program string, texts []string, settings ...string) (verdicts []string) {
	t.Helper()
	home := t.TempDir()
	file := filepath.Join(home, "texts.json")
	require.NoError(t, os.WriteFile(file, []byte(value.Strings(texts).JSON()), 0o600))
	cmd := exec.CommandContext(t.Context(), program, "localhost", "--playbook-dir", "testdata", "-e", "@testdata/vars.yml",
		"-m", "judge", "-a", "file="+file)
	cmd.Env = append(os.Environ(), "HOME="+home, "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1")
	cmd.Env = append(cmd.Env, settings...)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "this test needs %s; tests/tools.sh installs it\n%s", program, out)
	answers, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(answers, &verdicts))
	require.Len(t, verdicts, len(texts))
	return verdicts
}
