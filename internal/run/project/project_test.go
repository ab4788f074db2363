package project

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/task"
)

// load gives a play on two local hosts these modules: say, set, and restart, which takes a second and changes the facts.
func load(t *testing.T, options Options, steps ...string) *Project {
	options.Options = task.Options{Connection: "local"}
	options.Inventories, options.Playbook = []string{"a,b"}, filepath.Join(t.TempDir(), "site.hcl")
	options.Modules = []*module.Module{
		{Name: "say", Args: []module.Arg{module.Anything("it", "")}, Results: []string{"said"},
			Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
				return module.Plan{Result: module.Result{Msg: c.Args.String("it")}}, nil
			}},
		{Name: "set", OpenArgs: true, Offline: true, SetsVariables: true, Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Result: module.Result{Facts: c.Args}}, nil
		}},
		{Name: "restart", ChangesFacts: true, Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return c.Running(module.Plan{}, []module.Command{module.Argv("sleep", "1")}), nil
		}},
	}
	require.NoError(t, os.WriteFile(options.Playbook, []byte("play \"p\" {\nhosts = \"all\"\n"+strings.Join(steps, "\n")+"\n}\n"), 0o600))
	p, err := Load(t.Context(), options)
	require.NoError(t, err)
	return p
}

func step(lines ...string) string { return "task \"t\" {\n" + strings.Join(lines, "\n") + "\n}" }

func TestWhatTheWalkTakesForAMistake(t *testing.T) {
	const onAFact, registering = `when = ansible_kernel == "6"`, "register = \"r\"\nsay {}"
	for name, c := range map[string]struct {
		steps       []string
		shard, want string
	}{
		"a name that nothing defines":     {steps: []string{step("say { it = typo }")}, want: `Unknown variable "typo"`},
		"one that is skipped for certain": {steps: []string{step("when = false", "say { it = typo }")}},
		"one under a fact's condition":    {steps: []string{step(onAFact, "say { it = typo }")}, want: `Unknown variable "typo"`},
		"one that is set too late":        {steps: []string{step("say { it = x }"), step("set { x = 1 }")}, want: `Unknown variable "x"`},
		"the same, where it may not run":  {steps: []string{step(onAFact, "say { it = x }"), step("set { x = 1 }")}},
		"what set_fact is known to give":  {steps: []string{step("set { x = { a = 1 } }"), step("say { it = x.b }")}, want: `Unknown key "b" in x`},
		"what it may or may not give":     {steps: []string{step(onAFact, "set { x = { a = 1 } }"), step("say { it = x.b }")}},
		"a result's key":                  {steps: []string{step(registering), step("say { it = r.said.anything }")}},
		"a key that no result has":        {steps: []string{step(registering), step("say { it = r.sad }")}, want: `Did you mean "said"?`},
		"in a loop over a result":         {steps: []string{step(registering), step("loop = r.said", "say { it = itme }")}, want: `"itme"`},
		"in until":                        {steps: []string{step(registering, "until = typo")}, want: `"typo"`},
		"in a rescue":                     {steps: []string{"block {", step("say {}"), "rescue {", step("say { it = typo }"), "}\n}"}, want: `"typo"`},
		"in a handler that is notified": {
			steps: []string{step("say {}", `notify = ["h"]`), "handler \"h\" {\nsay { it = typo }\n}"}, want: `"typo"`,
		},
		"in one that is not":   {steps: []string{step("say {}"), "handler \"h\" {\nsay { it = typo }\n}"}},
		"run_once, in a shard": {steps: []string{step("say {}", "run_once = true")}, shard: "1/2", want: "cannot be sharded"},
		"another host's result, in a shard": {
			steps: []string{step(registering), step("say { it = hostvars.a.r }")}, shard: "1/2", want: "another host's result",
		},
	} {
		err := load(t, Options{Shard: c.shard}, c.steps...).Validate(t.Context())
		if c.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.ErrorContains(t, err, c.want, name)
		}
	}
}

// said runs the steps, and returns the messages of the host a.
func said(t *testing.T, steps ...string) (messages []string) {
	_, err := load(t, Options{}, steps...).Run(t.Context(), func(e event.Event) {
		if e.Kind == event.TaskEnded && e.Host == "a" {
			messages = append(messages, e.Msg)
		}
	})
	require.NoError(t, err)
	return messages
}

func TestFactsAreGatheredAnewAfterAModuleThatChangesThem(t *testing.T) {
	uptime, now := step("say { it = ansible_uptime_seconds }"), step("say { it = ansible_date_time.epoch }")
	messages := said(t, uptime, now, step("restart {}"), uptime, now)
	assert.NotEqual(t, messages[0], messages[3])
	assert.Equal(t, messages[1], messages[4], "a time that was read does not move")
}

func TestEachItemSeesWhatTheLastHasSet(t *testing.T) {
	adding := step("loop = [1, 2, 3]", "vars = { before = try(hostvars[inventory_hostname].sum, 0) }", "set { sum = before + item }")
	assert.Equal(t, "6", said(t, adding, step("say { it = sum }"))[1])
}
