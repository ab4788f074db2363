package hclplaybook_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/hclplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
	"github.com/runner/runner/modules/builtin"
)

// loadWith takes no shortcut if given is nil.
func loadWith(t *testing.T, modules []*module.Module, name string, given value.Vars) (*playbook.Playbook, source.Problems) {
	env := eval.NewEnv(source.NewFiles(runner.Builtin()), &vault.Keyring{})
	env.Extend(builtin.Extensions())
	loader := &hclplaybook.Loader{Env: env, Modules: modules}
	if given != nil {
		loader.Given = func(name string) []*value.Node {
			return slices.DeleteFunc([]*value.Node{given[name]}, func(node *value.Node) bool { return node == nil })
		}
	}
	return loader.Load(t.Context(), name)
}

func unreadRoles(book *playbook.Playbook) (names []string) {
	for _, play := range book.Plays {
		play.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.RoleStep && s.Role.IsUnread {
				names = append(names, s.Name)
			}
		})
	}
	return names
}

// outwardly lists all that the roles of a playbook mean for it while they are off.
func outwardly(book *playbook.Playbook) (facts []string) {
	for _, play := range book.Plays {
		for _, role := range play.Roles {
			registers := slices.Compact(slices.Sorted(slices.Values(role.Step.Registers)))
			facts = append(facts, fmt.Sprint(play.Name, role.Name, role.Dir, registers, len(role.Keepers)))
			for _, listed := range role.Variables.List {
				v := role.Variables.Get(listed.Name)
				facts = append(facts, fmt.Sprint(v.Name, listed.Where, v.Where, v.TypeText, v.DefaultText, v.Sensitive, len(v.Validations)))
			}
		}
	}
	return facts
}

func TestAnUnreadRoleMeansWhatItWouldIfItWereRead(t *testing.T) {
	names, err := fs.Glob(runner.Builtin(), "*.hcl")
	require.NoError(t, err)
	modules := builtin.Modules()
	for _, name := range names {
		whole, problems := loadWith(t, modules, source.BuiltinPrefix+name, nil)
		require.Empty(t, problems, name)
		short, problems := loadWith(t, modules, source.BuiltinPrefix+name, value.Vars{})
		require.Empty(t, problems, name)
		if len(unreadRoles(short)) > 0 {
			assert.Equal(t, outwardly(whole), outwardly(short), name)
			assertNoStepSwitchesARoleOn(t, whole)
		}
	}
}

func TestEachBuiltinSecretIsFoundByItsLines(t *testing.T) {
	book, problems := loadWith(t, builtin.Modules(), "builtin:cluster.hcl", nil)
	require.Empty(t, problems)
	secrets := slices.DeleteFunc(book.Declared(), func(v *eval.Variable) bool { return len(v.Sensitive) == 0 })
	require.NotEmpty(t, secrets)
	loader := &hclplaybook.Loader{Env: eval.NewEnv(source.NewFiles(runner.Builtin()), &vault.Keyring{})}
	for _, secret := range secrets {
		found := loader.BuiltinSecrets(func(name string) bool { return name == secret.Name })
		assert.True(t, slices.ContainsFunc(found, func(v *eval.Variable) bool { return v.Where == secret.Where }), secret.Name)
	}
}

func assertNoStepSwitchesARoleOn(t *testing.T, book *playbook.Playbook) {
	var switches, set []string
	book.WalkAll(func(s *playbook.Step) {
		if s.Kind == playbook.RoleStep && s.Parent.Role == nil && s.When != nil {
			switches = append(switches, s.When.Mentions()...)
		}
		// Variables around a role's own steps never reach its condition.
		if s.Role == nil || s.Kind == playbook.RoleStep && s.Parent.Role == nil {
			set = slices.AppendSeq(set, maps.Keys(s.Vars))
		}
		assert.NotEqual(t, playbook.RefreshInventory, s.Meta, s.Where)
		if s.Task != nil {
			assert.NotContains(t, []string{"add_host", "include_vars"}, s.Module.Name, s.Where)
		}
	})
	for _, name := range switches {
		assert.NotContains(t, set, name)
		assert.False(t, book.Runtime[name], name)
	}
}

func TestWhichRolesAreLeftUnread(t *testing.T) {
	modules := builtin.Modules()
	const imports = `import "builtin:cluster.hcl" {}` + "\n"
	for name, c := range map[string]struct {
		// With a text, kosmos/main.hcl is that of a copy of all roles beside the playbook.
		playbook, kosmos string
		enabled          *value.Node
		isUnread         bool
	}{
		"by default":            {playbook: imports, isUnread: true},
		"false":                 {playbook: imports, enabled: value.Const(value.Bool(false)), isUnread: true},
		"false, from -e":        {playbook: imports, enabled: value.Const(value.String("false")), isUnread: true},
		"true":                  {playbook: imports, enabled: value.Const(value.Bool(true))},
		"neither":               {playbook: imports, enabled: value.Const(value.String("maybe"))},
		"a template":            {playbook: imports, enabled: value.TextNode("{{ false }}", source.Position{})},
		"after the user's play": {playbook: "play \"p\" { hosts = \"all\" }\n" + imports},
		"with a hook":           {playbook: imports + `hook "h" { phases = ["post_join"] }`},
		"a copy":                {playbook: "cluster.hcl", isUnread: true},
		"a copy with an edit":   {playbook: "cluster.hcl", kosmos: "task \"t\" {\n  ping {}\n}\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if c.playbook == "cluster.hcl" {
				require.NoError(t, os.CopyFS(".", runner.Builtin()))
			} else {
				require.NoError(t, os.WriteFile("cluster.hcl", []byte(c.playbook), 0o600))
			}
			if c.kosmos != "" {
				require.NoError(t, os.WriteFile("roles/kosmos/main.hcl", []byte(c.kosmos), 0o600))
			}
			book, problems := loadWith(t, modules, "cluster.hcl", value.Vars{"kosmos_enabled": c.enabled})
			require.Empty(t, problems)
			assert.Equal(t, c.isUnread, slices.Contains(unreadRoles(book), "kosmos"))
		})
	}
}
