package inventory

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
)

func newEnv() *eval.Env { return eval.NewEnv(source.NewFiles(nil), &vault.Keyring{}) }

func TestExtraVars(t *testing.T) {
	for flag, want := range map[string]map[string]string{
		`a={"k":"v"} b=x="y" c="one\ntwo"`: {"a": `{"k":"v"}`, "b": `x="y"`, "c": "one\ntwo"},
		`a={{ b | f('c d') }} e='f g' h=`:  {"a": `{{ b | f('c d') }}`, "e": "f g", "h": ""},
		`{"a": "it's"}`:                    {"a": "it's"},
		``:                                 {},
	} {
		layers, problems := ExtraVars(newEnv(), []string{flag})
		require.Empty(t, problems, flag)
		got := map[string]string{}
		for name, node := range layers[0] {
			got[name] = node.Value.AsString()
		}
		assert.Equal(t, want, got, flag)
	}
	for flag, want := range map[string]string{"a=b c": "Expected name=value", "vars.yml": "@file", "=a": "Expected", "a=it's": "as JSON"} {
		_, problems := ExtraVars(newEnv(), []string{flag})
		assert.ErrorContains(t, problems, want, flag)
	}
}

func TestLoadingEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	file := filepath.Join(t.TempDir(), "hosts")
	require.NoError(t, os.WriteFile(file, []byte("a\nb\nc\n"), 0o644))
	inv, problems := Load(ctx, newEnv(), []string{file}, Options{})
	assert.ErrorIs(t, problems, context.Canceled)
	assert.NotContains(t, inv.Hosts(), "c")
}
