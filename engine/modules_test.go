package engine_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/engine"
	"github.com/runner/runner/modules"
)

// motd is written as docs/extending.md and examples/embed have told users to. Their programs break if it has to change.
func motd() *modules.Module {
	return &modules.Module{
		Name:    "motd",
		Summary: "Sets the message of the day.",
		Args: []modules.Arg{
			{Name: "text", Type: cty.String, Required: true, Doc: "The message."},
			{Name: "path", Type: cty.String, Default: cty.StringVal("/etc/motd"), Doc: "The file."},
		},
		Probes: func(c *modules.Call) []modules.Probe { return []modules.Probe{modules.Stat(c.Args.String("path"))} },
		Plan: func(ctx context.Context, c *modules.Call) (modules.Plan, error) {
			if !c.Args["text"].Type().Equals(cty.String) {
				return modules.Plan{}, fmt.Errorf("text is %#v", c.Args["text"])
			}
			return c.PlanFile(ctx, c.Args.String("path"), []byte("Welcome to "+c.Hostname+". "+c.Args.String("text")+"\n"), "0644")
		},
	}
}

func TestTheDocumentedModule(t *testing.T) {
	file := filepath.Join(t.TempDir(), "motd")
	playbook := fmt.Sprintf("play \"p\" {\nhosts = \"a\"\ntask \"t\" {\nmotd {\ntext = 7\npath = %q\n}\n}\n}\n", file)
	own := []*modules.Module{motd()}

	messages, err := run(t, engine.Options{Modules: own, Check: true}, playbook)
	require.NoError(t, err)
	assert.Equal(t, []string{"changed "}, messages)
	assert.NoFileExists(t, file)

	for _, want := range []string{"changed ", "ok "} {
		messages, err := run(t, engine.Options{Modules: own}, playbook)
		require.NoError(t, err)
		assert.Equal(t, []string{want}, messages)
	}
	written, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "Welcome to a. 7\n", string(written))

	_, err = run(t, engine.Options{Modules: own}, "play \"p\" {\nhosts = \"a\"\ntask \"t\" {\nmotd {}\n}\n}\n")
	refusal := new(engine.Refusal)
	require.ErrorAs(t, err, &refusal)
	assert.Contains(t, refusal.Error(), "missing required arguments: text")
}

func TestAProgramsModuleHasTheWholeContract(t *testing.T) {
	file := filepath.Join(t.TempDir(), "made")
	own := &modules.Module{
		Name: "own", Results: []string{"size"}, ReturnsFacts: true,
		Args: []modules.Arg{{Name: "words", Type: cty.List(cty.String)}, {Name: "size", Type: cty.Number, Default: cty.NumberIntVal(3)}},
		Plan: func(_ context.Context, c *modules.Call) (plan modules.Plan, err error) {
			plan.Set("size", modules.ValueOf(cty.NumberIntVal(int64(c.Args.Int("size")))))
			plan.HostFacts = map[string]modules.Value{"rack": modules.ValueOf(cty.StringVal("r1"))}
			return c.Running(plan, []modules.Command{{Argv: c.Args.Strings("words")}}), nil
		},
	}
	playbook := fmt.Sprintf("play \"p\" {\nhosts = \"a\"\ntask \"t\" {\nregister = \"r\"\nown { words = [\"touch\", %q] }\n}\n"+
		"task \"u\" {\ndebug { msg = [r.size, ansible_facts.rack] }\n}\n}\n", file)
	messages, err := run(t, engine.Options{Modules: []*modules.Module{own}}, playbook)
	require.NoError(t, err)
	assert.Equal(t, []string{"changed ", `ok [3,"r1"]`}, messages)
	assert.FileExists(t, file)
}

func TestWritingAModuleImportsNoKubernetesClient(t *testing.T) {
	imports, err := exec.Command("go", "list", "-deps", "../modules").Output()
	require.NoError(t, err)
	assert.NotContains(t, string(imports), "k8s.io/client-go")
}
