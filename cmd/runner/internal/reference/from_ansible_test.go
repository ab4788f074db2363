package reference

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook/keyword"
	"github.com/runner/runner/modules/builtin"
)

func TestThePageForAnsibleIsCurrent(t *testing.T) {
	const page, start, end = "../../../../docs/from-ansible.md", "<!-- generated -->\n", "<!-- end -->\n"
	stored, err := os.ReadFile(page)
	require.NoError(t, err)
	before, rest, _ := strings.Cut(string(stored), start)
	_, after, _ := strings.Cut(rest, end)
	text := before + start + moduleTable(builtin.Modules()) + keywordTable() + settingTable() + end + after
	if os.Getenv("RUNNER_UPDATE") != "" {
		require.NoError(t, os.WriteFile(page, []byte(text), 0o644))
		return
	}
	require.Equal(t, text, string(stored), "run make docs")
}

func inCode(names []string) string {
	return "`" + strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "`, `") + "`"
}

func moduleTable(modules []*module.Module) string {
	const short = "their short names"
	byCollection := map[string][]string{short: {"import_role", "import_tasks", "include_role", "include_tasks", "meta"}}
	for _, m := range modules {
		for _, name := range append([]string{m.Name}, m.Aliases...) {
			collection := short
			if at := strings.LastIndexByte(name, '.'); at >= 0 {
				collection, name = "`"+name[:at]+"`", name[at+1:]
			}
			byCollection[collection] = append(byCollection[collection], name)
		}
	}
	table := fmt.Sprintf("\n| known by | modules |\n| --- | --- |\n| %s, or `ansible.builtin` | %s |\n", short, inCode(byCollection[short]))
	delete(byCollection, short)
	for _, collection := range slices.Sorted(maps.Keys(byCollection)) {
		table += fmt.Sprintf("| %s too | %s |\n", collection, inCode(byCollection[collection]))
	}
	return table
}

func keywordTable() string {
	table := "\n| keyword | in HCL | what does not work |\n| --- | --- | --- |\n"
	var same []string
	for _, k := range keyword.All() {
		if k.HCL && k.Refused == "" {
			same = append(same, k.Name)
		} else if k.YAML {
			inHCL := "none"
			if k.HCL {
				inHCL = "the same"
			}
			table += fmt.Sprintf("| `%s` | %s | %s |\n", k.Name, cmp.Or(k.Instead, inHCL), k.Refused)
		}
	}
	table += "| `with_NAME`, for each [lookup](jinja.md#filters-tests-and-lookups) | `loop` | |\n"
	return table + fmt.Sprintf("| %s | the same | |\n", inCode(same))
}

func settingTable() string {
	table := "\n| setting that runner lacks | gives | since |\n| --- | --- | --- |\n"
	for _, u := range config.AllUnsupported() {
		gives := "a warning"
		if u.Refuses {
			gives = "a refusal"
		}
		table += fmt.Sprintf("| `%s` | %s | %s |\n", u.Key(), gives, u.Instead)
	}
	return table + "\n"
}
