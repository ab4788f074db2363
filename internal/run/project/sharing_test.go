package project

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/task"
)

// saidByMany runs a play on 70 hosts, and returns what each has said in each task.
func saidByMany(t *testing.T, files map[string]string, attributes string, steps ...string) (map[string]string, error) {
	dir := t.TempDir()
	files = maps.Clone(files)
	files["site.hcl"] = "locals { mine = zone }\nplay \"p\" {\nhosts = \"all\"\n" + attributes + "\n" + strings.Join(steps, "\n") + "\n}\n"
	for n := range 70 {
		files["hosts"] += fmt.Sprintf("h%d n=%d zone=z%d", n, n, n%3)
		if n == 60 {
			files["hosts"] += " extra=x"
		}
		files["hosts"] += "\n"
	}
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	p, err := Load(t.Context(), Options{
		Options: task.Options{Connection: "local"}, Inventories: []string{dir + "/hosts"}, Playbook: dir + "/site.hcl",
		ExtraVars: []string{"@" + dir + "/vars.yml"},
		Modules: []*module.Module{
			{Name: "say", Args: []module.Arg{module.Anything("it", "")}, Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
				return module.Plan{Result: module.Result{Msg: c.Args["it"].JSON()}}, nil
			}},
			{Name: "set", OpenArgs: true, Offline: true, SetsVariables: true, Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
				return module.Plan{Result: module.Result{Facts: c.Args}}, nil
			}},
		},
	})
	require.NoError(t, err)
	all := map[string]string{}
	_, err = p.Run(t.Context(), func(e event.Event) {
		if e.Kind == event.TaskEnded {
			require.Equal(t, event.OK, e.Status, e.Msg)
			all[e.Host] += e.Msg + e.Result.Field("results").JSON() + "\n"
		}
	})
	return all, err
}

// In batches of 7, hosts share nothing.
func TestWorkThatHostsShareComesOutAsEachWouldHaveIt(t *testing.T) {
	const each = "{% for h in groups.all %}"
	files := map[string]string{
		"vars.yml": `
numbers: "{{ groups.all | map('extract', hostvars, 'n') | list }}"
neighbours: "{{ hostvars.values() | selectattr('zone', 'eq', zone) | map(attribute='n') | list }}"
indirect: "{{ zone }}"
others: "{{ groups.all | difference([inventory_hostname]) | sort }}"
optional: "{{ groups.all | join(extra | default(',')) }}"`,
		"all.tpl": each + "{{ hostvars[h].n }}{% endfor %}", "own.tpl": each + "{{ local.mine }}{% endfor %}",
	}
	steps := []string{
		step("say { it = [numbers, neighbours, others, optional, hostvars.h1.neighbours, hostvars[inventory_hostname].neighbours] }"),
		step(`say { it = [for h in groups.all : hostvars[h].zone == local.mine] }`),
		step("loop = [0, 1]", `say { it = [for h in groups.all : hostvars[h].n + item] }`),
		step(`say { it = [templatefile("all.tpl", {}), templatefile("own.tpl", {})] }`),
	}
	for i, text := range []string{
		"{{ n }}:" + each + "{{ hostvars[h].n }} {% endfor %}.",
		each + "{% if hostvars[h].zone == indirect %}{{ h }}{% endif %}{% endfor %}",
		"{{ indirect }}{{ neighbours | length }}" + each + "{{ indirect }}{{ neighbours[0] }}{% endfor %}",
		"{% set z = zone %}" + each + "{{ z }}{% endfor %}",
		"{% if n > 50 %}{% set extra = 'set' %}{% endif %}" + each + "{{ extra | default('') }}-{% endfor %}",
		"{% set ns = namespace(sum=n) %}" + each + "{% set ns.sum = ns.sum + 1 %}{% endfor %}{{ ns.sum }}",
		"{% set found = [n] %}" + each + "{{ found.append(h) or '' }}{% endfor %}{{ found }}",
		"{% macro m() %}{{ zone }}{% endmacro %}" + each + "{{ m() }}{% endfor %}",
		"{% macro m(a) %}" + each + "{{ a }}{% endfor %}{% endmacro %}{{ m(n) }}{{ m(zone) }}",
		each + "{{ vars['zo' ~ 'ne'] }}{{ lookup('vars', 'n') }}{% endfor %}",
		each + "{% if h == 'h3' %}{{ hostvars[h].n }}{% endif %}{% endfor %}",
		each + "{{ given }}{% include 'n.j2' %}{% endfor %}",
	} {
		files[fmt.Sprint(i, ".j2")], files["n.j2"] = text, "{{ n }}"
		steps = append(steps, step(fmt.Sprintf(`say { it = templatefile("%d.j2", { given = zone }) }`, i)))
	}
	alone, err := saidByMany(t, files, "serial = 7", steps...)
	require.NoError(t, err)
	together, err := saidByMany(t, files, "", steps...)
	require.NoError(t, err)
	require.Len(t, together, 70)
	for host, want := range alone {
		require.Equal(t, strings.Split(want, "\n"), strings.Split(together[host], "\n"), host)
	}
}

func TestSharedWorkIsDoneAgainForTheNextTask(t *testing.T) {
	files := map[string]string{"vars.yml": `sum: "{{ groups.all | map('extract', hostvars, 'n') | sum }}"`}
	all, err := saidByMany(t, files, "", step("say { it = sum }"), step("set { n = 1 }"), step("say { it = sum }"))
	require.NoError(t, err)
	assert.Equal(t, []string{"2415null\nnull\n70null\n"}, slices.Compact(slices.Collect(maps.Values(all))))
}

func TestTheWalkFindsTheMistakesOfManyHostsInOneOrder(t *testing.T) {
	_, err := saidByMany(t, map[string]string{"vars.yml": "m: {}"}, "", step(`say { it = n < 60 ? 0 : m["k${n}"] }`))
	require.ErrorContains(t, err, `"k60"`)
	assert.Regexp(t, `(?s)k60.*k61.*k62.*k63.*k64.*k65.*k66.*k67.*k68.*k69`, err.Error())
}
