package vars

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// inRole is a task of a role in a play, on the host a.example, where every layer defines x as its own name.
func inRole(t *testing.T) *Resolver {
	file := filepath.Join(t.TempDir(), "hosts.ini")
	require.NoError(t, os.WriteFile(file, []byte("[web]\na.example x=host ansible_kernel=mine\nb\n[web:vars]\nx=group\n[all:vars]\nx=all\n"), 0o600))
	hosts, problems := inventory.Load(t.Context(), eval.NewEnv(source.NewFiles(nil), &vault.Keyring{}), []string{file}, inventory.Options{})
	require.Empty(t, problems)
	x := func(layer string) value.Vars { return value.Vars{"x": value.Const(value.String(layer))} }
	declaring := func(layer string) *playbook.Variables {
		return &playbook.Variables{ByName: map[string]*eval.Variable{"x": {Default: x(layer)["x"]}}}
	}
	play := &playbook.Play{Step: &playbook.Step{Name: "p", Vars: x("play")}}
	role := &playbook.Role{Name: "r", Variables: declaring("role default")}
	role.Step = &playbook.Step{Kind: playbook.RoleStep, Parent: play.Step, Role: role, Vars: x("role")}
	book := &playbook.Playbook{Variables: declaring("playbook default"), Common: declaring("common default")}
	store := NewStore(Inputs{Inventory: hosts, Playbook: book, Extra: []value.Vars{x("first -e"), x("second -e")}})
	store.Host("a.example").Set(value.String("set_fact"), "x")
	return &Resolver{Host: store.Host("a.example"), Play: play, Step: &playbook.Step{Parent: role.Step, Role: role, Vars: x("task")}}
}

func definedAs(r eval.Source, name string) (layers []string) {
	for _, node := range r.(*Resolver).Definitions(name) {
		layers = append(layers, node.Value.Text())
	}
	return layers
}

func TestPrecedence(t *testing.T) {
	r := inRole(t)
	assert.Equal(t, []string{
		"second -e", "first -e", "role", "set_fact", "task", "play", "host", "group", "all", "role default", "playbook default", "common default",
	}, definedAs(r, "x"))
	assert.Equal(t, []string{"second -e", "first -e", "group", "all", "playbook default", "common default"}, definedAs(r.Other("b"), "x"))
	assert.Nil(t, r.Other("nobody"))
}

func TestMagicVariablesAndFacts(t *testing.T) {
	r := inRole(t)
	r.Facts = func(h *Host) (value.Value, error) {
		return value.Object(map[string]value.Value{"kernel": value.String("6.1"), "hostname": value.String(h.Name)}), nil
	}
	for name, want := range map[string]string{
		"inventory_hostname_short": "a", "group_names": `["web"]`, "role_name": "r", "ansible_play_name": "p", "ansible_run_tags": `["all"]`,
		"ansible_hostname": "a.example", "ansible_host": "a.example", "ansible_kernel": "mine", "ansible_limit": "", "ansible_fqdn": "",
	} {
		node, err := r.Definition(name)
		require.NoError(t, err)
		if want == "" {
			assert.Nil(t, node, name)
		} else {
			assert.Equal(t, want, node.Value.Text(), name)
		}
	}
	r.Facts = nil
	node, _ := r.Definition("ansible_hostname")
	assert.False(t, node.Value.IsKnown())
}

func TestOnePassDoesNotSeeTheHostsThatAnotherHasAdded(t *testing.T) {
	store := inRole(t).Host.store
	store.AddHost("b", []string{"db"}, nil)
	assert.Equal(t, []string{"db", "web"}, store.Host("b").Entry().Groups)
	assert.Equal(t, []string{"web"}, NewStore(store.inputs).Host("b").Entry().Groups)
}
