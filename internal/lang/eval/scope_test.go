package eval_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// oneHost is a Source with one layer of variables. It counts the calls to image(), which shows what was evaluated.
type oneHost struct {
	vars   value.Vars
	dir    string
	images int
}

func (*oneHost) Hostname() string                              { return "h" }
func (h *oneHost) Definition(name string) (*value.Node, error) { return h.vars[name], nil }
func (*oneHost) Declaration(string) *eval.Variable             { return nil }
func (*oneHost) Hosts() []string                               { return nil }
func (*oneHost) Match([]string) (value.Value, error)           { return value.List(), nil }
func (*oneHost) IsAnsible() bool                               { return false }
func (*oneHost) Templating() jinja.Dialect                     { return jinja.Current }
func (*oneHost) Stage() *eval.Stage                            { return nil }
func (*oneHost) Volatile()                                     {}
func (*oneHost) CannotRun(source.Problems)                     {}
func (*oneHost) Other(string) eval.Source                      { return nil }
func (h *oneHost) Dirs(string) []string                        { return []string{h.dir} }
func (*oneHost) Locals() value.Vars                            { return value.Vars{"mine": value.Const(value.Int(7))} }
func (*oneHost) IsOffline() bool                               { return false }
func (h *oneHost) UseImage(string, string)                     { h.images++ }

func (h *oneHost) NamesWhere(wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(h.vars)), func(name string) bool { return !wanted(name) })
}

func hostWith(t *testing.T, hcl string) (*eval.Env, *oneHost) {
	env := eval.NewEnv(source.NewFiles(nil), &vault.Keyring{})
	vars, problems := hclexpr.ParseVars("f.hcl", []byte(hcl), env.FunctionNames())
	require.NoError(t, problems.Err())
	yaml, _ := value.ParseYAML("f.yml", []byte("{word: 'yes', none: ~, m: {b: 1, a: 2.0}, ports: {80: http}}"))
	maps.Copy(vars, yaml.Vars())
	vars["unknown"], vars["raw"] = value.Const(value.Unknown()), value.Const(value.String("e\u0301\xff"))
	return env, &oneHost{vars: vars, dir: t.TempDir()}
}

func TestHCLExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`[0.1 + 0.2, 7 / 2, 7 % 2, -"3", 1.0, "2" < 10, m.a * 2]`:                         `[0.3,3.5,1,-3,1,true,4]`,
		`[word && true, false && m.missing, true ? 1 : "a", m.a == 2, "1" == 1]`:          `[true,false,1,true,false]`,
		`[for k, v in m : "${k}=${v}"]`:                                                   `["a=2.0","b=1"]`,
		`{ for s in ["ab", "b", "cb"] : length(s) => s... if s != "b" }`:                  `{"2":["ab","cb"]}`,
		`[for k, v in toset(["b", "a", "b"]) : k]`:                                        `["a","b"]`,
		`[[m, m][*].b, none[*], m[*].b, ports[80], ports["80"], [1, 2][-1]]`:              `[[1,1],[],[1],"http","http",2]`,
		`"%{for n in range(3)}%{if n != 1}${n}%{endif}%{endfor}"`:                         `"02"`,
		`[defined(none), can(none), defined(m.q.r), try(m.q, 2), max([1, 5]...)]`:         `[false,true,false,2,5]`,
		`[length(range(5000)), range(3, 0), range(0, 0.3, 0.1), element([1, 2], 3)]`:      `[5000,[3,2,1],[0,0.1,0.2],2]`,
		`[keys(m), values(m), concat([1], ["a"]), zipmap(["k"], [m.b]), sort([2, 10])]`:   `[["a","b"],[2.0,1],[1,"a"],{"k":1},["10","2"]]`,
		`[unknown && false, unknown || true, [unknown, 1][1], concat([unknown], [2])[1]]`: `[false,true,1,2]`,
		`"${none}!"`:                      "f.hcl:1: Invalid template interpolation value",
		`1 / 0`:                           "f.hcl:1: Division by zero",
		`max([nope, m.c]...)`:             "f.hcl:1: Unknown variable \"nope\". Did you mean \"none\"?\nf.hcl:1: Unknown key \"c\" in m.",
		`{ for n in [1, 1] : n => n }`:    "f.hcl:1: Duplicate object key",
		`unknown ? m.missing : typo_here`: `f.hcl:1: Unknown variable "typo_here"`,
		`defined(x)`:                      "f.hcl:1: A value is defined in terms of itself. x -> x",
	} {
		env, host := hostWith(t, "x = "+expression)
		if v, err := env.Scope(host).Variable("x"); err != nil {
			assert.Equal(t, want, err.Error()[:min(len(want), len(err.Error()))], expression)
		} else {
			assert.Equal(t, want, v.JSON(), expression)
		}
	}
}

func TestTextKeepsItsBytes(t *testing.T) {
	for _, expression := range []string{
		`"${raw}${""}"`, `base64decode(base64encode(raw))`, `format("%s", raw)`, `join("", split(",", raw))`, `trimprefix("x${raw}", "x")`,
		`lower(raw)`, `chomp("${raw}\n")`, `tolist([raw])[0]`, `values({ a = raw })[0]`, `replace(raw, "z", "y")`, `templatefile("t.tpl", {})`,
		`templatefile("t.j2", {})`,
	} {
		env, host := hostWith(t, "x = "+expression)
		for _, name := range []string{"t.tpl", "t.j2"} {
			require.NoError(t, os.WriteFile(filepath.Join(host.dir, name), []byte("{{ raw }}"), 0o600))
		}
		v, err := env.Scope(host).Variable("x")
		assert.Equal(t, []any{"e\u0301\xff", nil}, []any{v.AsString(), err}, expression)
	}
}

func TestItemsShareWhatDoesNotDependOnThem(t *testing.T) {
	for expression, evaluations := range map[string]int{
		`image("a")`: 1, `"${image("a")}${item}"`: 3, `[image("a"), try(item, 0)]`: 3, `[image("a"), fileexists("f")]`: 3,
	} {
		env, host := hostWith(t, "x = y\ny = "+expression)
		scope := env.Scope(host, "item")
		for i := range 3 {
			item := scope.With("item", value.Int(i))
			for range 2 {
				_, err := item.Variable("x")
				require.NoError(t, err)
			}
		}
		assert.Equal(t, evaluations, host.images, expression)
	}
}

func TestWhatWasWorkedOutBeforeALoopDoesNotHideItsItem(t *testing.T) {
	env, host := hostWith(t, `x = try(item, "outside")`)
	for _, scope := range []*eval.Scope{env.Scope(host, "item"), env.Scope(host)} {
		before, _ := scope.Variable("x")
		inside, _ := scope.With("item", value.String("inside")).Variable("x")
		assert.Equal(t, "outside inside", before.Text()+" "+inside.Text())
	}
}

func TestATemplateIsNeverStale(t *testing.T) {
	env, host := hostWith(t, "")
	for _, kind := range []string{".tpl", ".j2"} {
		require.NoError(t, os.WriteFile(filepath.Join(host.dir, "outer"+kind), []byte(`{{ local.mine }}{% include "inner`+kind+`" %}`), 0o600))
		for _, text := range []string{"one", "two"} {
			require.NoError(t, os.WriteFile(filepath.Join(host.dir, "inner"+kind), []byte(text), 0o600))
			rendered, err := env.Scope(host).Template("outer" + kind)
			assert.Equal(t, []any{"7" + text, nil}, []any{string(rendered), err}, kind)
		}
	}
}
