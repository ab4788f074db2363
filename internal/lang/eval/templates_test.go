package eval_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// withYAML adds variables, which may be Jinja.
func withYAML(t *testing.T, host *oneHost, text string) {
	node, problems := value.ParseYAML("f.yml", []byte(text))
	require.NoError(t, problems.Err())
	maps.Copy(host.vars, node.Vars())
}

func TestJinjaReadsAMapAnEntryAtATime(t *testing.T) {
	env, host := hostWith(t, "")
	withYAML(t, host, `
partly: {good: 1, bad: "{{ missing }}", own: "{{ partly.good + 1 }}"}
chain: {e: "{{ chain.d + 1 }}", d: "{{ chain.c + 1 }}", c: "{{ chain.b + 1 }}", b: "{{ chain.a + 1 }}", a: 1}
circle: {a: "{{ circle.b }}", b: "{{ circle.a }}"}
sparse: [1, "{{ omit }}", {a: "{{ nothing }}"}]
nothing: "{{ missing | default(omit) }}"
x: "{{ [partly.own, partly is defined, chain.e, sparse, vars.partly.good] }}"
whole: "{{ partly | default({}) }}"`)
	scope := env.Scope(host)
	x, err := scope.Variable("x")
	require.NoError(t, err)
	assert.JSONEq(t, `[2, true, 5, [1, {}], 1]`, x.JSON())
	nothing, err := scope.Variable("nothing")
	require.NoError(t, err)
	assert.True(t, value.Equal(nothing, value.Null()))
	_, err = scope.Variable("whole")
	require.ErrorContains(t, err, `f.yml:2: Unknown variable "missing"`)
	_, err = scope.Variable("circle")
	require.ErrorContains(t, err, "defined in terms of itself")
}

func TestEachItemGetsItsOwnRandomValue(t *testing.T) {
	for _, text := range []string{"(10 ** 20) | random", "range(99) | shuffle", "lookup('password', '/dev/null')"} {
		env, host := hostWith(t, "")
		withYAML(t, host, `x: "{{ `+text+` }}"`)
		scope := env.Scope(host, "item")
		first, err := scope.With("item", value.Int(1)).Variable("x")
		require.NoError(t, err)
		second, _ := scope.With("item", value.Int(2)).Variable("x")
		assert.NotEqual(t, first.JSON(), second.JSON(), text)
	}
}

func TestAPongoLoopOverAnUnknownValueIsUnknown(t *testing.T) {
	for _, loop := range []string{"k, v in unknown", "x in unknown sorted"} {
		env, host := hostWith(t, "")
		require.NoError(t, os.WriteFile(filepath.Join(host.dir, "t.tpl"), []byte("{% for "+loop+" %}a{% endfor %}"), 0o600))
		_, err := env.Scope(host).Template("t.tpl")
		require.ErrorIs(t, err, value.ErrUnknown, loop)
	}
}

func TestWhatJinjaReadsFromAVaultIsASecret(t *testing.T) {
	password := vault.Password{Text: "open"}
	for _, text := range []string{
		"{{ lookup('file', 'key') | upper }}", "{{ lookup('unvault', 'key')[:9] }}", "a {% include 'key' %}", "{{ lookup('template', 'key') | upper }}",
		"{{ lookup('ini', 'k', file='settings', section='s') }}", "{% include 'broken' %}", "{% include 'undefined' %}",
	} {
		_, host := hostWith(t, "")
		env := eval.NewEnv(source.NewFiles(nil), &vault.Keyring{Passwords: []vault.Password{password}})
		for name, plain := range map[string]string{"key": "canary-1\n", "settings": "[s]\nk=canary", "broken": "{% canary %}", "undefined": "{{ canary }}"} {
			if strings.Contains(text, "'"+name) {
				envelope, err := vault.Seal([]byte(plain), password, nil)
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(filepath.Join(host.dir, name), envelope, 0o600))
			}
		}
		withYAML(t, host, `x: "`+text+`"`)
		v, err := env.Scope(host).Variable("x")
		if err != nil {
			assert.ErrorContains(t, err, "A mistake in an encrypted file", text)
			assert.NotContains(t, err.Error(), "canary", text)
		} else {
			assert.Contains(t, strings.ToLower(v.Text()), "canary", text)
			assert.NotContains(t, strings.ToLower(env.Secrets.Hide(v.Text())), "canary", text)
		}
	}
}

// Jinja's own filters have such a test beside them. This one is for the table that HCL and pongo2 call.
func TestNoFunctionShowsASecret(t *testing.T) {
	const canary = "Zq7-canary/Xw9.Kp3"
	shared, host := hostWith(t, "")
	answered := 0
	for _, name := range shared.FunctionNames() {
		for _, arguments := range []string{
			"pw", "[pw, b]", "{k: pw}", "pw, 1", "pw, 2, 5", "pw, '-'", "'-', pw", "pw, '.', b", "a, a, pw", "[pw, b], 1", "[pw], [pw]", "'-', [pw, b]",
			"{k: pw}, k", "[{key: pw, value: 1}]", "'%.5s', pw", "'10.0.0.0/8', pw", "'(.)-', pw",
		} {
			// A set of its own, so that what one call registered does not hide the next one's leak.
			shared.Secrets = &secret.Set{}
			written, _ := value.ParseYAML("", []byte("["+arguments+"]"))
			args := written.Raw().MapLeaves(func(leaf value.Value) value.Value {
				if leaf.AsString() == "pw" {
					return shared.Secrets.Mark(value.String(canary))
				}
				return leaf
			})
			function, _ := shared.Scope(host).Function(name)
			v, err := function(args.Items(), nil)
			shown := shared.Secrets.HideValue(v).JSON()
			answered++
			if err != nil {
				shown = shared.Secrets.Hide(err.Error())
				answered--
			}
			for _, piece := range []string{"zq7", "xw9", "kp3", "7qz", "3pk"} {
				assert.NotContains(t, strings.ToLower(shown), piece, "%s(%s)", name, arguments)
			}
		}
	}
	require.Greater(t, answered, 200)
}
