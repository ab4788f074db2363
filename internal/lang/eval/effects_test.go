package eval_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// counting has variables in which each evaluation of n gives the next number.
const counting = `
n: "{{ lookup('pipe', 'echo >>calls; wc -l <calls') | int }}"
via: "{{ n }}"
m: {a: "{{ n }}", b: 7, c: "{{ m.a }}", gone: "{{ omit }}"}
users: [{name: x, id: "{{ n }}"}, {name: z, id: "{{ n }}"}]
broken: {a: "{{ n }}", b: "{{ nope }}"}
fresh: "{{ lookup('password', '/dev/null') }}"
`

func countingScope(t *testing.T) (scope *eval.Scope, effects *int) {
	env, host := hostWith(t, "")
	node, problems := value.ParseYAML("vars.yml", []byte(counting))
	require.NoError(t, problems.Err())
	host.vars = node.Vars()
	host.vars["playbook_dir"] = value.Const(value.String(host.dir))
	require.NoError(t, os.WriteFile(filepath.Join(host.dir, "n.j2"), []byte("{{ n }}"), 0o600))
	effects = new(int)
	env.AfterEffect = func() { *effects++ }
	return env.Scope(host), effects
}

func render(scope *eval.Scope, text string) (value.Value, error) {
	return scope.Node(value.TextNode(text, source.Line("p.yml", 1)))
}

func TestALookupRunsAsOftenAsInAnsible(t *testing.T) {
	for _, c := range []struct {
		text, want string
		effects    int
	}{
		{`{{ [n, n, via, via, n] }}`, `[1,1,2,2,1]`, 2},
		{`{{ n }}{% for i in [1, 2] %}{{ n }}{% endfor %}{% for i in [1] %}{{ n }}{% endfor %}`, `"1111"`, 1},
		{`{{ [n, lookup('vars', 'n'), lookup('vars', 'n'), vars.n, vars.n, n] }}`, `[1,2,3,4,4,1]`, 4},
		{`{{ [n, lookup('template', 'n.j2'), n] }}`, `[1,2,1]`, 2},
		{`{{ [m.b, m is defined, 'a' in m, m.nope is defined] }}`, `[7,true,true,false]`, 0},
		{`{{ [m.a, m.a, m.c] }}`, `[1,1,2]`, 2},
		{`{{ m }}`, `{"a":1,"b":7,"c":2}`, 2},
		{`{{ users | map(attribute='name') }}`, `["x","z"]`, 0},
		{`{{ users | to_json | from_json }}`, `[{"id":1,"name":"x"},{"id":2,"name":"z"}]`, 2},
		{`{% set _ = m.update(b=8) %}{{ m.b }}`, `8`, 2},
		{`{{ broken.a }}`, `1`, 1},
	} {
		scope, effects := countingScope(t)
		v, err := render(scope, c.text)
		require.NoError(t, err, c.text)
		assert.JSONEq(t, c.want, v.JSON(), c.text)
		assert.Equal(t, c.effects, *effects, c.text)
	}
}

func TestAMistakeBesideALookupIsNotLost(t *testing.T) {
	for _, text := range []string{`{{ broken }}`, `{{ broken | to_json }}`, `{{ 'x' ~ broken }}`, `x {{ broken }}`} {
		scope, _ := countingScope(t)
		_, err := render(scope, text)
		assert.ErrorContains(t, err, "nope", text)
	}
}

func TestEachTextDrawsAnew(t *testing.T) {
	scope, effects := countingScope(t)
	first, err := render(scope, "{{ fresh }}")
	require.NoError(t, err)
	second, err := render(scope, "{{ fresh }}")
	require.NoError(t, err)
	assert.NotEqual(t, first.Text(), second.Text())
	assert.Zero(t, *effects, "no file was written")
}

func TestHCLAndTheEngineDrawOnce(t *testing.T) {
	scope, effects := countingScope(t)
	for range 2 {
		v, err := scope.Variable("via")
		require.NoError(t, err)
		assert.Equal(t, "1", v.Text())
	}
	assert.Equal(t, 1, *effects)
}

func TestWithoutEffectsALookupIsUnknown(t *testing.T) {
	scope, effects := countingScope(t)
	for _, text := range []string{"{{ via }}", "{{ m }}"} {
		v, err := render(scope.WithoutEffects().With("item", value.Int(1)), text)
		require.NoError(t, err)
		assert.False(t, v.IsWhollyKnown(), text)
	}
	assert.Zero(t, *effects)
	v, err := scope.Variable("via")
	require.NoError(t, err)
	assert.Equal(t, "1", v.Text())
}

func TestAContextStopsAnEvaluation(t *testing.T) {
	errStopped := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errStopped)
	for _, text := range []string{
		`{{ lookup('pipe', 'sleep 600', errors='ignore') }}`, `{% for i in range(9) %}{{ i }}{% endfor %}`, `{{ via | default(1) }}`,
	} {
		scope, _ := countingScope(t)
		_, err := render(scope.WithContext(ctx), text)
		assert.ErrorIs(t, err, errStopped, text)
	}
}

func TestAnIfWithNoElseIsAnEmptyTextAndAWarning(t *testing.T) {
	env, host := hostWith(t, "")
	host.vars["maybe"] = value.TextNode("{{ 'a' if false }}", source.Line("vars.yml", 3))
	var warnings []string
	env.OnWarning = func(p *source.Problem) { warnings = append(warnings, p.Summary) }
	v, err := render(env.Scope(host), "{{ [maybe, maybe is defined] }}")
	require.NoError(t, err)
	assert.JSONEq(t, `["", true]`, v.JSON())
	assert.Equal(t, []string{"An if with no else gives an empty text"}, warnings)
}
