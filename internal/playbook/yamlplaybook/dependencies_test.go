package yamlplaybook_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/project"
)

// ladder is a playbook whose roles each depend on the two before them.
func ladder(roles int) string {
	var archive strings.Builder
	for i := range roles {
		fmt.Fprintf(&archive, "-- roles/r%d/tasks/main.yml --\n- {debug: {msg: '> task %[1]d'}, changed_when: true, notify: h%[1]d}\n", i)
		fmt.Fprintf(&archive, "-- roles/r%d/handlers/main.yml --\n- {name: h%[1]d, debug: {msg: '> handler %[1]d'}}\n", i)
		if i >= 2 {
			fmt.Fprintf(&archive, "-- roles/r%d/meta/main.yml --\ndependencies: [r%d, r%d]\n", i, i-1, i-2)
		}
	}
	fmt.Fprintf(&archive, "-- site.yml --\n- {hosts: a, gather_facts: false, roles: [r%d]}\n", roles-1)
	return archive.String()
}

// There are 200 million paths to these roles, and a playbook may have 100,000 steps.
func TestRolesCostWhatTheyHoldAndNotThePathsToThem(t *testing.T) {
	enter(t, ladder(40))
	printed, trouble := run(t.Context(), options(t, ""))
	require.Empty(t, trouble)
	for i := range 40 {
		assert.Equal(t, 1, strings.Count(printed, fmt.Sprintf("> task %d\n", i)))
		assert.Equal(t, 1, strings.Count(printed, fmt.Sprintf("> handler %d\n", i)))
	}
}

func TestRolesThatTheTagsLeaveOutCostNoMore(t *testing.T) {
	enter(t, ladder(40)+"-- roles/r7/tasks/main.yml --\n- {debug: {msg: '> only'}, tags: seven}\n")
	printed, trouble := run(t.Context(), options(t, "--tags seven"))
	assert.Equal(t, "> only\n", printed, trouble)
}

func TestRolesWhoseConditionsNeedFactsCostNoMore(t *testing.T) {
	archive := strings.ReplaceAll(ladder(40), "changed_when: true", "when: ansible_system is defined, changed_when: true")
	enter(t, strings.Replace(archive, "gather_facts: false", "gather_subset: [min]", 1))
	printed, trouble := run(t.Context(), options(t, ""))
	require.Empty(t, trouble)
	assert.Equal(t, 40, strings.Count(printed, "> task"))
}

func TestDependenciesWithTagsOfTheirOwnCostNoMore(t *testing.T) {
	archive := ladder(40)
	for i := 2; i < 40; i++ {
		archive += fmt.Sprintf("-- roles/r%d/meta/main.yml --\ndependencies: [{role: r%d, tags: [near, n%[1]d]}, {role: r%[3]d, tags: far}]\n",
			i, i-1, i-2)
	}
	archive += "-- roles/r39/tasks/main.yml --\n- {debug: {msg: '> only'}, tags: top}\n"
	for _, flags := range []string{"--tags top", "--skip-tags near,far"} {
		enter(t, archive)
		printed, trouble := run(t.Context(), options(t, flags))
		assert.Equal(t, "> only\n", printed, trouble)
	}
}

func TestTasksAreListedForEachCallOfTheirRole(t *testing.T) {
	enter(t, ladder(5))
	p, err := project.Load(t.Context(), options(t, ""))
	require.NoError(t, err)
	defer p.Close()
	tasks, err := p.Tasks(t.Context())
	require.NoError(t, err)
	var roles []string
	for _, task := range tasks {
		roles = append(roles, task.Role)
	}
	assert.Equal(t, strings.Fields("r1 r0 r2 r1 r3 r1 r0 r2 r4"), roles)
}
