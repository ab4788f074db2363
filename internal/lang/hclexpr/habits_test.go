package hclexpr

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// testScope has a few variables, and keeps the warnings.
type testScope struct {
	value.Scope
	warnings source.Problems
}

func (s *testScope) Warn(p *source.Problem)                                { s.warnings = append(s.warnings, p) }
func (*testScope) Derive(result value.Value, _ ...value.Value) value.Value { return result }

func (*testScope) Function(string) (value.Func, bool) {
	return func([]value.Value, map[string]value.Value) (value.Value, error) { return value.Bool(false), nil }, true
}

func (*testScope) Variable(name string) (value.Value, error) {
	v, ok := map[string]value.Value{
		"digits": value.String("12"), "word": value.String("auto"), "flag": value.String("True"), "number": value.Int(12),
		"ansible_facts": value.Unknown(), "ansible_distribution_major_version": value.Unknown(),
	}[name]
	if !ok {
		return v, &value.Undefined{Variable: name, Message: fmt.Sprintf("unknown variable %q", name)}
	}
	return v, nil
}

// problemsOf parses and evaluates one attribute, with sound lines after it.
func problemsOf(line string) source.Problems {
	scope := &testScope{}
	vars, problems := ParseVars("f.hcl", []byte(line+"\nb = \"b\"\nc = { d = \"e\" }\n"), []string{"contains", "lookup"})
	if a := vars["a"]; a != nil && a.Expr != nil {
		_, err := a.Expr.Eval(scope)
		problems = append(problems, source.At(source.Position{}, err)...)
	}
	return append(problems, scope.warnings...)
}

func TestEachHabitGivesOneMessageWithTheSpelling(t *testing.T) {
	for line, want := range map[string]string{
		`a = x.y is defined`:                   `Write defined(x.y).`,
		`a = x is not defined and r is failed`: `Write !defined(x). Write r.failed. Write && for "and".`,
		`a = x | default(false) | bool`:        `Write try(x, false). Leave out "| bool"`,
		`a = x | default("hunter2")`:           `Write try(x, "…").`,
		`a = "${x | upper}"`:                   `Write upper(x).`,
		`a = x not in xs`:                      `Write !contains(xs, x)`,
		`a = x if c else y`:                    `Write c ? x : y.`,
		`a = {{ x }}`:                          `write x on its own`,
		`a = "{{ xs[0] }}"`:                    `write ${xs[0]}.`,
		`a: x`:                                 `write a = …`,
		`a = 'x'`:                              `Use double quotes`,
		`a = True`:                             `write true`,
		`a = present`:                          `write "present"`,
		`a = lookup("env", "HOME")`:            `Write env(name).`,
		`a = "for f in *; do rm ${f}; done"`:   `write $f or $${f}.`,
		`a = "echo ${f:-a} ${#g}"`:             `write $${…}.`,
		`a = "curl -w %{http_code}"`:           `write %%{…}.`,
		`a = "open`:                            `Quoted strings may not be split`,

		`a = digits == 12`:                                     `Write tonumber(digits).`,
		`a = number != "12"`:                                   `number is a number. Leave out the quotes.`,
		`a = flag == true`:                                     `Write tobool(flag).`,
		`a = contains([11, 12], digits)`:                       `Write tonumber(digits).`,
		`a = contains(["11", "12"], number)`:                   `Write tostring(number).`,
		`a = ansible_distribution_major_version == 12`:         `Write tonumber(ansible_distribution_major_version).`,
		`a = 9 == ansible_facts["distribution_major_version"]`: `Write tonumber(ansible_facts[`,
	} {
		problems := problemsOf(line)
		require.Len(t, problems, 1, line)
		assert.Contains(t, problems[0].Detail, want, line)
		assert.Equal(t, source.Line("f.hcl", 1), problems[0].Where, line)
	}
}

func TestSoundComparisonsAreLeftAlone(t *testing.T) {
	for _, line := range []string{`a = word == 3`, `a = digits == "12"`, `a = number == null`, `a = contains([1, "12"], digits)`} {
		assert.Empty(t, problemsOf(line), line)
	}
}

func TestSeparateMistakesAreAllShown(t *testing.T) {
	assert.Len(t, problemsOf("a = x | length\nz = y | length"), 2)
}
