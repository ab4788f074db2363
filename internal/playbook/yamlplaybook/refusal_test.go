package yamlplaybook_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/project"
)

// withTasks is a playbook whose first task, on line 3, makes the file touched. The given tasks start on line 4.
func withTasks(tasks ...string) string {
	return "-- site.yml --\n- hosts: a\n  tasks:\n  - copy: {content: x, dest: '{{ playbook_dir }}/touched'}\n  - " + strings.Join(tasks,
		"\n  - ") + "\n"
}

func TestWhatIsRefusedBeforeTheFirstChange(t *testing.T) {
	for name, c := range map[string]struct{ files, want string }{
		"all at once": {
			withTasks("nonesuch: {}", `debug: {msg: "{{ 1 | nofilter }}"}`, "{debug: {}, with_nolookup: 1}", "debug: {msg: '{{ typo }}'}"),
			`"nonesuch"|site.yml line 4|"nofilter"|line 5|"nolookup"|line 6|'typo' is undefined|line 7`,
		},
		"beside a mistake in the file": {withTasks("{debug: {}, wen: x}", "nonesuch: {}"), `Did you mean "when"|"nonesuch"`},
		"whatever ignore_errors says":  {withTasks("{nonesuch: {}, ignore_errors: true}"), `"nonesuch"`},
		"behind a result":              {withTasks("{command: 'true', register: r}", "{nonesuch: {}, when: r.rc == 1}"), "line 5"},
		"behind a fact that holds":     {withTasks("{nonesuch: {}, when: ansible_system | length > 0}"), `"nonesuch"`},
		"in a file that a fact names": {
			withTasks("include_tasks: '{{ ansible_system | length > 0 }}.yml'") + "-- True.yml --\n- nonesuch:\n", "True.yml line 1",
		},
		"in a handler":    {withTasks("{command: 'true', notify: h}") + "  handlers: [{name: h, nonesuch: {}}]\n", `"nonesuch"`},
		"in a template":   {withTasks("template: src=t dest=out") + "-- t --\n\n{{ 1 | my.own.upper }}\n", "t line 2"},
		"a connection":    {withTasks("{ping: , connection: docker}"), `"docker"`},
		"a way to become": {withTasks("{ping: , become: true, become_user: other, become_method: ksu}"), `"ksu"`},
		"a setting": {withTasks("ping:") + "-- ansible.cfg --\n[defaults]\nprecedence = all_plays\n",
			"precedence|ansible.cfg line 2"},
		"a handler that is not there": {withTasks("{command: 'true', notify: nobody}"), `Unknown handler "nobody"`},
		"an argument spec": {
			withTasks("import_role: name=r") + "-- roles/r/meta/argument_specs.yml --\n" +
				"argument_specs: {main: {options: {port: {required: true}}}}\n",
			"missing required arguments: port",
		},
		"after guards that cannot stop the host": {withTasks("assert: {that: true}", "{fail: , when: false}",
			"{command: 'true', failed_when: false}", "{fail: , when: ansible_system == 'x', ignore_errors: true}",
			"debug: {msg: '{{ ansible_system }}'}", "debug: {msg: '{{ [0][1] }}'}"), "no item 1"},
		"imports in a cycle":        {withTasks("import_tasks: x.yml") + "-- x.yml --\n- import_tasks: x.yml\n", "in a cycle"},
		"includes in a cycle":       {withTasks("include_tasks: x.yml") + "-- x.yml --\n- include_tasks: x.yml\n", "in a cycle"},
		"roles in a cycle":          {withTasks("import_role: name=r") + "-- roles/r/meta/main.yml --\ndependencies: [r]\n", "in a cycle"},
		"a prompt with no terminal": {withTasks("ping:") + "  vars_prompt: [{name: release}]\n", "no terminal to ask for release"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.files)
			if strings.Contains(c.files, "ansible.cfg") {
				t.Setenv("ANSIBLE_CONFIG", "ansible.cfg")
			}
			_, trouble := run(t.Context(), options(t, ""))
			for want := range strings.SplitSeq("refused: |"+c.want, "|") {
				assert.Contains(t, trouble, want)
			}
			assert.NoFileExists(t, "touched")
		})
	}
}

func TestWhatDoesNotStandInTheWay(t *testing.T) {
	for name, c := range map[string]struct{ files, warning string }{
		"a module behind a false condition": {files: withTasks("{nonesuch: {}, when: unset is defined}")},
		"a module behind another system":    {files: withTasks("{nonesuch: {}, when: ansible_os_family == 'Windows'}")},
		"a module behind a variable that is set to what it was": {files: withTasks("{command: 'true', register: r}",
			"{set_fact: {cache: false}, when: r.rc == 0}", "{nonesuch: {}, when: cache}") + "  vars: {cache: false}\n"},
		"a mistake that is expected": {files: withTasks("{debug: {msg: '{{ typo }}'}, ignore_errors: true}",
			"{ping: {odd: 1}, ignore_errors: true}")},
		"a file that a task makes": {
			files: withTasks("copy: {content: '- ping:', dest: '{{ playbook_dir }}/made.yml'}", "include_tasks: made.yml",
				`debug: {msg: "{{ lookup('file', 'touched') }}"}`),
		},
		"a typo that is never reached": {withTasks("{command: 'true', register: r}", "{debug: {msg: '{{ typo }}'}, when: r.rc == 1}"),
			"'typo' is undefined"},
		"a mistake behind a result and a false condition": {files: withTasks("{command: 'true', register: r}",
			"{copy: {src: x}, when: r.rc == 0 and false}", "{copy: {src: x}, when: not (r.rc == 0 or true)}",
			"{fail: , when: (r.rc or 5) == 0}", "assert: {that: (r.rc and false) is not boolean}")},
		"a truthy condition":         {withTasks("{fail: , when: not 1 or ''}"), "not true or false"},
		"no as set_fact once had it": {withTasks("set_fact: stop=no", "{fail: , when: stop}"), "counts as what it spells"},
		"a loop over nothing, skipped": {files: withTasks("{ping: , loop: '{{ x }}', when: false, register: r}",
			"assert: {that: r.results is undefined}")},
		"a listener by its role's name": {files: withTasks("import_role: name=r", "{command: 'true', notify: 'r : topic'}") +
			"-- roles/r/handlers/main.yml --\n- {listen: topic, ping: }\n"},
		"an until that failed_when excuses": {files: withTasks(
			"{ping: , until: false, retries: 1, delay: 0, failed_when: false, register: r}",
			"assert: {that: r.failed}")},
		"braces in a condition": {withTasks("{fail: , when: '{{ 1 }} == 2'}"), "has {{ }} inside it"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, c.files)
			_, trouble := run(t.Context(), options(t, ""))
			assert.FileExists(t, "touched", trouble)
			assert.NotContains(t, trouble, "failed ")
			if c.warning == "" {
				assert.Empty(t, trouble)
			}
			assert.Contains(t, trouble, c.warning)
		})
	}
}

func TestOnlyAPlaceholderIsLetPassAfterAGuard(t *testing.T) {
	for _, guard := range []string{
		"{fail: , when: ansible_system == 'x'}", "assert: {that: ansible_system != 'x'}",
		"{command: 'true', register: r, failed_when: r.rc > 1}", "{command: 'true', register: r, until: r.rc == 0}",
	} {
		for mistake, want := range map[string]string{
			`debug: {msg: "{{ 'x'.split('.')[1] }}"}`:     "Warning: There is no item 1",
			`debug: {msg: "{{ lookup('file', 'key') }}"}`: "Warning: Lookup file(): there is no file",
			`debug: {msg: "{{ typo }}"}`:                  "refused: Error: 'typo' is undefined",
			`debug: {msg: "{{ {'a': 1}.typo }}"}`:         "refused: ",
			`debug: {msg: "{{ 1 + 'a' }}"}`:               "refused: ",
			"ping: {odd: 1}":                              "refused: Error: Unsupported parameters",
		} {
			// The host is not this machine, where an earlier task might make the file.
			enter(t, "-- site.yml --\n- hosts: a\n  gather_subset: [min]\n  tasks:\n  - "+guard+"\n  - "+mistake+"\n")
			o := options(t, "")
			o.Connection = "ssh"
			p, err := project.Load(t.Context(), o)
			require.NoError(t, err)
			found := "refused: "
			if err := p.Validate(t.Context()); err != nil {
				found += err.Error()
			} else {
				found = strings.Join(p.Warnings(), "\n")
			}
			p.Close()
			assert.Contains(t, found, want, "%s after %s", mistake, guard)
		}
	}
}

func TestACallbackThatOnlyASettingNamesGivesAWarning(t *testing.T) {
	enter(t, withTasks("ping:")+"-- lib/hooks/vars.py --\n")
	t.Setenv("ANSIBLE_CALLBACK_PLUGINS", "none:lib/hooks")
	_, trouble := run(t.Context(), options(t, ""))
	assert.Contains(t, trouble, "A callback plug-in is not run")
	assert.Contains(t, trouble, "vars.py")
}

func TestAProjectsFilterWinsOverOursOfTheSameName(t *testing.T) {
	enter(t, withTasks(`debug: {msg: "> {{ 'a' | upper }}"}`)+`-- filter_plugins/own.py --
class FilterModule:
    def filters(self):
        return {'upper': lambda text: 'own ' + text}
`)
	printed, trouble := run(t.Context(), options(t, ""))
	require.Empty(t, trouble)
	assert.Equal(t, "> own a\n", printed)
}

func TestAHostsOutputRunsNothingHere(t *testing.T) {
	enter(t, withTasks("{command: cat said, register: r}",
		"{debug: {}, when: '{{ r.stdout }}'}")+"-- said --\nlookup('pipe', 'touch ran') == ''\n")
	_, trouble := run(t.Context(), options(t, ""))
	assert.Contains(t, trouble, "cannot use a lookup")
	assert.NoFileExists(t, "ran")
}

func TestAHandlerOfAnIncludedRoleOutlastsAFailedRun(t *testing.T) {
	enter(t, withTasks("include_role: name=r", "{fail: , when: stop | bool}")+`-- roles/r/tasks/main.yml --
- {copy: {content: x, dest: "{{ playbook_dir }}/config"}, notify: restart}
-- roles/r/handlers/main.yml --
- {name: restart, debug: {msg: "> restarted"}}
`)
	var runs []string
	for _, flags := range []string{"-e stop=true", "-e stop=false", "-e stop=false"} {
		printed, _ := run(t.Context(), options(t, flags))
		runs = append(runs, printed)
	}
	assert.Equal(t, []string{"", "> restarted\n", ""}, runs)
}

func TestSettingsComeFromTheFileAndTheEnvironment(t *testing.T) {
	enter(t, `-- etc/ansible.cfg --
[defaults]
inventory = hosts ; beside this file
roles_path = none:shared
remote_user = file
forks = 1
-- etc/hosts --
listed
-- etc/shared/r/tasks/main.yml --
- debug: msg="> {{ inventory_hostname }} {{ ansible_user }} {{ ansible_forks }}"
-- site.yml --
- {hosts: all, roles: [r]}
`)
	t.Setenv("ANSIBLE_CONFIG", "etc")
	t.Setenv("ANSIBLE_REMOTE_USER", "environment")
	o := options(t, "-f 7")
	o.Inventories = nil
	printed, trouble := run(t.Context(), o)
	require.Empty(t, trouble)
	assert.Equal(t, "> listed environment 7\n", printed)
	_, err := os.Stat("state")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestClearedErrorsDoNotFailTheRun(t *testing.T) {
	enter(t, "-- site.yml --\n- {hosts: 'a,b', tasks: [{fail: , when: inventory_hostname == 'a'}, meta: clear_host_errors]}\n")
	p, err := project.Load(t.Context(), options(t, ""))
	require.NoError(t, err)
	recap, err := p.Run(t.Context(), func(event.Event) {})
	require.NoError(t, err)
	assert.Equal(t, []int{0, 1}, []int{recap.Failed, recap.Ignored})
}

func TestStartAtTask(t *testing.T) {
	enter(t, withTasks(`debug: msg="> before"`, `{name: Start here, debug: {msg: "> here"}}`, `debug: msg="> after"`))
	printed, _ := run(t.Context(), options(t, "--start-at-task Start*"))
	assert.Equal(t, "> here\n> after\n", printed)
	_, trouble := run(t.Context(), options(t, "--start-at-task Nowhere"))
	assert.Contains(t, trouble, `No task has the name "Nowhere"`)
	assert.NoFileExists(t, "touched")
}
