package content

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/source"
)

const (
	near   = "book/collections/ansible_collections/my/near/"
	beside = "site/ansible_collections/my/beside/"
)

// sample has a collection beside the playbook, one in the settings and one beside ansible-core.
func sample(t *testing.T) (*Index, Search) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		near + "roles/web/tasks/main.yml": "", near + "playbooks/site.yaml": "", near + "playbooks/ops/up.yml": "",
		near + "plugins/modules/net/probe.sh": "", near + "plugins/lookup/vault.py": "",
		near + "meta/runtime.yml": `
action_groups:
  all: [probe, other.place.thing, {metadata: {extend_group: [again, my.beside.all]}}]
  again: [{metadata: {extend_group: all}}]
plugin_routing:
  lookup: {old: {redirect: my.near.vault}, gone: {tombstone: {warning_text: Use vault.}}}`,
		beside + "roles/db/primary/tasks/main.yml": "", beside + "meta/runtime.yml": "action_groups: {all: [where]}",
		"site/ansible_collections/my/near/roles/hidden/tasks/main.yml": "",
		"paths/ansible_collections/my/broken/meta/runtime.yml":         "action_groups: [",
		"site/ansible/modules/ping.py":                                 "", "site/ansible/plugins/lookup/env.py": "",
		"book/roles/web/tasks/main.yml": "", "book/roles/web/lookup_plugins/own.py": "", "book/roles/web/module_utils/a.py": "",
		"book/lookup_plugins/own.py": "", "lookups/own.py": "", "lookups/set.py": "",
		"book/filter_plugins/f.py": "", "book/filter_plugins/__init__.py": "",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	}
	settings := &config.Settings{
		CollectionsPath: []string{"paths/ansible_collections"}, ModuleUtils: []string{"absent"},
		Plugins: map[string][]string{"lookup": {"lookups"}},
	}
	return &Index{
		Files:    source.NewFiles(nil),
		Settings: func() *config.Settings { return settings },
		Core:     func() (Core, error) { return Core{Dir: "site/ansible", SitePackages: []string{"site"}}, nil },
	}, Search{Roots: []string{"book/roles/web", "book"}, PlaybookDirs: []string{"book"}}
}

func TestRoles(t *testing.T) {
	x, in := sample(t)
	for _, c := range []struct {
		name        string
		collections []string
		want        Role
	}{
		{"web", nil, Role{Name: "web", Dir: "book/roles/web"}},
		{"web", []string{Builtin, "my.beside", "my.near"}, Role{"my.near.web", near + "roles/web", "my.near"}},
		{"my.beside.db.primary", nil, Role{"my.beside.db.primary", beside + "roles/db/primary", "my.beside"}},
		{"my.near.hidden", nil, Role{}},
		{"no.such.role", nil, Role{}},
	} {
		in.Collections = c.collections
		role, found := x.Role(c.name, []string{"absent", "book/roles"}, in)
		assert.Equal(t, c.want, role)
		assert.Equal(t, c.want.Dir != "", found, c.name)
	}
}

func TestPlaybooks(t *testing.T) {
	x, in := sample(t)
	for name, want := range map[string]string{
		"my.near.site": near + "playbooks/site.yaml", "my.near.ops.up.yml": near + "playbooks/ops/up.yml", "my.near.no": "",
		"site.yml": "",
	} {
		assert.Equal(t, want, x.Playbook(name, in), name)
	}
	for file, want := range map[string]string{
		near + "playbooks/ops/up.yml": "my.near", "elsewhere/ansible_collections/my/near/playbooks/site.yml": "", "site.yml": "",
	} {
		assert.Equal(t, want, x.CollectionWith(file, in), file)
	}
}

func TestPlugins(t *testing.T) {
	x, in := sample(t)
	for name, want := range map[string]string{"own": "book/roles/web/lookup_plugins/own.py", "set": "lookups/set.py", "env": ""} {
		assert.Equal(t, want, x.Plugin(Lookup, name, in), name)
	}
	for _, c := range []struct {
		kind Kind
		name Name
		want string
	}{
		{Lookup, Name{"my.near", "vault"}, near + "plugins/lookup/vault.py"},
		{Lookup, Name{Builtin, "env"}, "site/ansible/plugins/lookup/env.py"},
		{Module, Name{Builtin, "ping"}, "site/ansible/modules/ping.py"},
		{Module, Name{"my.near", "net.probe"}, near + "plugins/modules/net/probe.sh"},
		{Action, Name{"my.near", "vault"}, ""},
		{Module, Name{"no.such", "ping"}, ""},
	} {
		assert.Equal(t, c.want, x.CollectionPlugin(c.kind, c.name, in), c.name)
	}
	assert.Equal(t, []string{"book/filter_plugins/f.py"}, x.PythonFiles("book/filter_plugins"))
	assert.Equal(t, []string{"book/roles/web/module_utils"}, x.ModuleUtils(in))
}

func TestRoutes(t *testing.T) {
	x, in := sample(t)
	const file = near + "meta/runtime.yml"
	for short, want := range map[string]Route{
		"old": {File: file, Redirect: "my.near.vault"}, "gone": {File: file, Removed: true, Advice: "Use vault."}, "vault": {File: file},
	} {
		route, err := x.Route(Lookup, Name{"my.near", short}, in)
		assert.NoError(t, err)
		assert.Equal(t, want, route)
	}
}

func TestActionGroups(t *testing.T) {
	x, in := sample(t)
	for group, want := range map[string][]string{
		"my.near.again": {"my.near.probe", "other.place.thing", "my.beside.where"}, "my.beside.all": {"my.beside.where"}, "aws": nil,
	} {
		members, err := x.GroupMembers(GroupName(group), in)
		assert.NoError(t, err)
		assert.Equal(t, want, members, group)
	}
	_, err := x.GroupMembers(GroupName("my.broken.all"), in)
	assert.ErrorContains(t, err, "runtime.yml")
}
