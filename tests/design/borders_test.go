// Package design holds the code to the rules that docs/architecture.md states.
package design

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const modulePath = "github.com/runner/runner/"

// dependencies maps each package of the product to all that it links, directly or not.
func dependencies(t *testing.T) map[string][]string {
	list := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./cmd/...", "./engine/...", "./internal/...", "./modules/...")
	list.Dir = "../.."
	out, err := list.Output()
	require.NoError(t, err)
	all := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), modulePath, "")) {
		names := strings.Fields(line)
		all[names[0]] = names[1:]
	}
	return all
}

// isIn takes a folder with "/..." at its end for the folder and all below it.
func isIn(name string, folders string) bool {
	return slices.ContainsFunc(strings.Fields(folders), func(folder string) bool {
		top, isTree := strings.CutSuffix(folder, "/...")
		return name == top || isTree && strings.HasPrefix(name, top+"/")
	})
}

func TestBordersHoldOverAllDependencies(t *testing.T) {
	const kubernetes = "internal/kube/... k8s.io/... helm.sh/... sigs.k8s.io/..."
	all := dependencies(t)
	for _, border := range []struct{ why, packages, forbidden string }{
		{"the public API and the command stand on the rest", "internal/...", "engine/... modules/... cmd/..."},
		{"the command calls the project directly", "cmd/...", "engine"},
		{"only its modules know Kubernetes", "internal/run/... internal/playbook/... internal/lang/... internal/host/... " +
			"internal/module/... internal/inventory/... internal/ansible/...", kubernetes},
		{"a module knows only its contract", "modules/... internal/module internal/kube/...",
			"engine internal/playbook/... internal/run/execute internal/run/schedule internal/run/task internal/run/project"},
		{"a host knows no language and no playbook", "internal/host/...", "internal/lang/... internal/playbook/... internal/run/..."},
		{"the languages know no playbook and no host", "internal/lang/...", "internal/playbook/... internal/run/... internal/host/..."},
		{"the tree knows no front end and no engine", "internal/playbook",
			"internal/playbook/hclplaybook internal/playbook/yamlplaybook internal/run/execute internal/run/schedule internal/run/task"},
		{"the engine knows no front end", "internal/run/schedule internal/run/task internal/run/vars internal/run/walk internal/run/execute",
			"internal/playbook/hclplaybook internal/playbook/yamlplaybook"},
		{"values stand on nothing but their source", "internal/value internal/source internal/secret",
			"internal/lang/... internal/host/... internal/run/... github.com/hashicorp/... github.com/zclconf/..."},
	} {
		checked := 0
		for name, linked := range all {
			if !isIn(name, border.packages) {
				continue
			}
			checked++
			crossing := slices.DeleteFunc(slices.Clone(linked), func(other string) bool { return !isIn(other, border.forbidden) })
			assert.Empty(t, crossing, "%s: %s", name, border.why)
		}
		assert.NotZero(t, checked, border.why)
	}
}
