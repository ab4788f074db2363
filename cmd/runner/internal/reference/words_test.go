package reference

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/jinja/lookups"
	"github.com/runner/runner/internal/lang/python"
)

func namesOf(items []Item) (names []string) {
	for _, item := range items {
		names = append(names, item.Name)
	}
	return names
}

func lacking(items []Item, table python.Table) []string {
	described := namesOf(items)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(table)), func(name string) bool { return slices.Contains(described, name) })
}

func TestEveryWordHasItsLine(t *testing.T) {
	const advice = "add or remove its line in internal/reference/words"
	library := filters.Ansible.Library()
	functions := slices.DeleteFunc(builtinLibrary().loader.Env.FunctionNames(), isOfOneRole)
	assert.ElementsMatch(t, append(functions, "can", "defined", "try"), namesOf(Functions()), advice)
	assert.ElementsMatch(t, slices.Collect(maps.Keys(lookups.Table())), namesOf(Lookups()), advice)
	// The evaluator has a few of its own.
	assert.Empty(t, lacking(Filters(), library.Filters), advice)
	assert.Empty(t, lacking(Tests(), library.Tests), advice)
	for _, fact := range Facts() {
		assert.NotEmpty(t, fact.Doc, "%s: %s", fact.Name, advice)
	}
}

// isOfOneRole is true for a function that is only a built-in role's own decision.
func isOfOneRole(name string) bool { return strings.HasPrefix(name, "kubeadm_") }

func TestFind(t *testing.T) {
	for name, want := range map[string][]string{
		"file":                       {"file", "A function:", "A Jinja test:", "An Ansible lookup:", "A keyword:"},
		"ansible.builtin.selectattr": {"A Jinja filter:"},
		"os_family":                  {"A fact:"},
		"changed_when":               {"A keyword:"},
		"metallb_namespace":          {"A variable of the role metallb:"},
		"kube_wait_ready":            {"A variable of all roles:"},
	} {
		entries, err := builtinLibrary().find(name)
		require.NoError(t, err)
		var got []string
		for _, entry := range entries {
			got = append(got, entry.Name)
		}
		assert.Equal(t, want, got)
	}
	_, err := builtinLibrary().find("cidrhots")
	assert.ErrorContains(t, err, `Did you mean "cidrhost"?`)
}
