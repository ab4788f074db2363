//go:build system && galaxy

package system

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func changedIn(tasks []task) (names []string) {
	for _, one := range tasks {
		if one.Status == "changed" && !slices.Contains(names, one.Name) {
			names = append(names, one.Name)
		}
	}
	return names
}

// TestGalaxyRoles takes the roles of testdata/roles.yml, unedited, from the folder in SYSTEM_ROLES.
func TestGalaxyRoles(t *testing.T) {
	roles := os.Getenv("SYSTEM_ROLES")
	require.DirExists(t, roles, "set SYSTEM_ROLES to the folder that holds the roles of tests/system/testdata/roles.yml")
	tr := trial{playbook: "roles.yml", runs: 2, binds: []string{roles + ":/etc/ansible/roles"}}
	want := tr.withAnsible(t)
	got := tr.withRunner(t)
	t.Logf("Ansible changed %d tasks and then %d; runner %d and then %d; %d lines of state", len(changedIn(want.Runs[0])),
		len(changedIn(want.Runs[1])), len(changedIn(got.Runs[0])), len(changedIn(got.Runs[1])), len(want.State))
	assert.Equal(t, changedIn(want.Runs[0]), changedIn(got.Runs[0]))
	assert.Subset(t, changedIn(want.Runs[1]), changedIn(got.Runs[1]))
	sameState(t, want.State, got.State)
	assert.Contains(t, got.State, "active postgresql@15-main.service running")
}
