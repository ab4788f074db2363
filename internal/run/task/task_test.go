package task

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// json is an expression that is its own value, or unknown for "?".
type json string

func (json) Mentions() []string     { return nil }
func (json) Where() source.Position { return source.Position{} }

func (j json) Eval(value.Scope) (value.Value, error) {
	if j == "?" {
		return value.Unknown(), nil
	}
	return value.FromJSON(string(j))
}

func taskOf(t *testing.T, step *playbook.Step, variables string, flags Options) *Task {
	env := eval.NewEnv(source.NewFiles(nil), &vault.Keyring{})
	hosts, _ := inventory.Load(t.Context(), env, []string{"a,"}, inventory.Options{})
	extra, problems := inventory.ExtraVars(env, []string{variables})
	require.Empty(t, problems)
	store := vars.NewStore(vars.Inputs{Inventory: hosts, Extra: extra})
	return (&Evaluator{Env: env, Vars: store, Options: flags}).At(vars.Resolver{Host: store.Host("a"), Step: step})
}

func TestTarget(t *testing.T) {
	for variables, want := range map[string]string{
		"":                                      "flag@a:0",
		"ansible_user=u ansible_host=h":         "u@h:0",
		"ansible_ssh_user=old ansible_user=new": "old@a:0",
		"ansible_port=2222":                     "flag@a:2222",
		"ansible_port=ssh":                      `the ansible_port of a is "ssh", which is not a port`,
		"ansible_connection=winrm": `the connection "winrm" of a is not supported. ` +
			"There are ssh and local, and connection plug-ins are not run",
		"ansible_connection=ansible.builtin.ssh": "flag@a:0",
	} {
		target, err := taskOf(t, &playbook.Step{}, variables, Options{User: "flag"}).Target()
		if err != nil {
			assert.EqualError(t, err, want)
		} else {
			assert.Equal(t, want, fmt.Sprintf("%s@%s:%d", target.User, target.Address, target.Port))
		}
	}
}

func TestAVariableBeatsAKeywordAndAKeywordAFlag(t *testing.T) {
	for _, c := range []struct {
		flags           Options
		around          playbook.Step
		variables, want string
	}{
		{want: ""},
		{flags: Options{Become: true}, want: "root"},
		{flags: Options{Become: true}, around: playbook.Step{Login: playbook.Login{Become: json("false")}}, want: ""},
		{flags: Options{BecomeUser: "flag"}, around: playbook.Step{Login: playbook.Login{Become: json("true"), BecomeUser: json(`"keyword"`)}}, want: "keyword"},
		{around: playbook.Step{Login: playbook.Login{Become: json("false"), BecomeUser: json(`"keyword"`)}}, variables: "ansible_become=yes ansible_become_user=v", want: "v"},
	} {
		task := taskOf(t, &playbook.Step{Parent: &c.around}, c.variables, c.flags)
		become, err := task.Become(task)
		assert.Equal(t, []any{c.want, nil}, []any{become.User, err})
	}
}

func TestWhenTakesTheBlocksAroundATask(t *testing.T) {
	for _, c := range []struct {
		outer, inner json
		kind         playbook.Kind
		want         bool
		err          error
	}{
		{"true", `"yes"`, playbook.BlockStep, true, nil}, {"false", "true", playbook.BlockStep, false, nil},
		{"false", "true", playbook.RoleStep, true, nil}, {"?", "false", playbook.BlockStep, false, nil},
		{"?", "true", playbook.BlockStep, false, value.ErrUnknown},
	} {
		yes, err := taskOf(t, &playbook.Step{When: c.inner, Parent: &playbook.Step{Kind: c.kind, When: c.outer}}, "", Options{}).When()
		assert.Equal(t, []any{c.want, c.err}, []any{yes, err}, "%+v", c)
	}
}

func TestALoopSumsUpItsItems(t *testing.T) {
	outcomes := map[string]Outcome{
		"ok": {}, "skip": Skip(), "change": {Result: module.Result{Changed: true}}, "fail": Failure(errors.New("no")),
	}
	for loop, want := range map[json]struct {
		status event.Status
		msg    string
	}{
		`[]`: {event.Skipped, ""}, `["skip"]`: {event.Skipped, ""}, `["skip", "ok"]`: {event.OK, ""}, `["ok", "change"]`: {event.Changed, "change"},
		`["fail", "change"]`: {event.Failed, "fail: no\nchange"}, `"text"`: {event.Failed, "A loop needs a list or a map, not a string"},
		`?`: {event.Skipped, "cannot predict: it needs a result that only a real run has"},
	} {
		step := &playbook.Step{Task: &playbook.Task{Loop: loop, Call: playbook.Call{Module: &module.Module{}}}}
		o := taskOf(t, step, "", Options{}).Each(t.Context(), func(item *Task, _ []value.Value) Outcome {
			name, _ := item.Setting("item")
			return outcomes[name]
		})
		assert.Equal(t, []any{want.status, want.msg}, []any{o.Status(), o.Msg}, loop)
	}
}
