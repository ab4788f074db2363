package yamlplaybook_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/project"
)

// FuzzPlaybook loads and walks a text as a playbook, and as each file of a role. Neither may panic or hang.
func FuzzPlaybook(f *testing.F) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		require.NoError(f, err)
		for _, file := range archive.Files {
			if file.Name == "site.yml" || filepath.Base(filepath.Dir(file.Name)) == "meta" {
				f.Add(string(file.Data))
			}
		}
	}
	for _, text := range []string{
		"", "- ", "[[]]", "- hosts:", "- {hosts: a, tasks: 1, roles: [{}], handlers: [1], vars: [1], vars_files: [[{}]], vars_prompt: 1}",
		"- {action: {module: }}", "- local_action: []", "- meta: {}", "- include_role: {name: [r]}",
		"- include_tasks: {apply: 1, file: main.yml}",
		"- {block: , rescue: [{import_role: {name: r}}]}", `- command: a='b {{`, "- {debug: , loop: 1, loop_control: [1], register: {}}",
		"- import_playbook: site.yml", "- {hosts: a, gather_subset: 1, validate_argspec: true, module_defaults: {group/x: 1}}",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		enter(t, "-- call.yml --\n- {hosts: a, roles: [r]}\n-- meta.yml --\n- {hosts: a, roles: [m]}\n"+
			"-- roles/r/tasks/main.yml --\n-- roles/r/handlers/main.yml --\n-- roles/m/meta/main.yml --\n")
		for _, name := range []string{"site.yml", "roles/r/tasks/main.yml", "roles/r/handlers/main.yml", "roles/m/meta/main.yml"} {
			require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
		}
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		for _, playbook := range []string{"site.yml", "call.yml", "meta.yml"} {
			if p, err := project.Load(ctx, options(t, playbook)); err == nil {
				require.NotErrorIs(t, p.Validate(ctx), context.DeadlineExceeded)
			}
		}
	})
}
