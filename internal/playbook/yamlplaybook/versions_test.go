package yamlplaybook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each archive ends with what each ansible-core has printed for it. RUNNER_ASK_ANSIBLE=1 asks them anew.
func TestPlaybooksGoAsInEachVersion(t *testing.T) {
	names, _ := filepath.Glob("testdata/versions/*.txtar")
	require.NotEmpty(t, names)
	lab, _ := filepath.Abs("../../../.lab")
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		path, _ := filepath.Abs(name)
		archive, want, _ := strings.Cut(string(text), answersFile)
		t.Run(filepath.Base(name), func(t *testing.T) {
			var got, asked, troubles string
			for _, line := range runLine.FindAllStringSubmatch(archive, -1) {
				version, flags, _ := strings.Cut(strings.TrimSpace(line[1]), " ")
				enter(t, archive)
				t.Setenv("ANSIBLE_CONFIG", "")
				o := options(t, flags)
				o.AnsibleVersion, o.Limit = version, "a"
				printed, trouble := run(t.Context(), o)
				got += line[0] + "\n" + printed
				troubles += trouble
				if os.Getenv("RUNNER_ASK_ANSIBLE") != "" {
					judge := map[string]string{"2.17.6": "ansible-2.17", "2.20.3": "tools"}[version]
					t.Setenv("PATH", filepath.Join(lab, judge, "bin")+":"+os.Getenv("PATH"))
					asked += line[0] + "\n" + askAnsible(t, "-l a "+flags)
				}
			}
			if asked != "" {
				want = asked
				require.NoError(t, os.WriteFile(path, []byte(archive+answersFile+asked), 0o644))
			}
			assert.Equal(t, want, got, troubles)
		})
	}
}

func TestATextFromAHostIsNeverRenderedAgain(t *testing.T) {
	enter(t, `
-- site.yml --
- hosts: a
  gather_facts: false
  vars: {b: B, c: C}
  tasks:
    - {command: cat from-host, register: read}
    - set_fact: {both: "{{ '{{ b }} ' ~ read.stdout }}"}
    - debug: {msg: "> {{ both }} {{ item }}"}
      loop: "{{ ['{{ b }}', read.stdout] }}"
-- from-host --
{{ c }}
`)
	o := options(t, "")
	o.AnsibleVersion = "2.18"
	printed, trouble := run(t.Context(), o)
	assert.Equal(t, "> B {{ c }} B\n> B {{ c }} {{ c }}\n", printed, trouble)
}

func TestWhatAHostReturnsBetweenTwoTagsStaysAText(t *testing.T) {
	enter(t, `
-- site.yml --
- hosts: a
  gather_facts: false
  vars: {c: C}
  tasks:
    - {command: cat from-host, register: read}
    - set_fact: {both: "{{ read.stdout ~ '{% if c %}' ~ read.stdout ~ '{% endif %}' }}"}
    - debug: {msg: "> {{ both }}"}
-- from-host --
#jinja2: {{ c }} {% print c %} {# #} {
`)
	o := options(t, "")
	o.AnsibleVersion = "2.18"
	printed, trouble := run(t.Context(), o)
	assert.Equal(t, "> "+strings.Repeat("#jinja2: {{ c }} {% print c %} {# #} {", 2)+"\n", printed, trouble)
}

func TestATagFromPartsIsRefusedWhereAnsibleWouldRenderIt(t *testing.T) {
	for version, isRefused := range map[string]bool{"2.18": true, "2.20": false} {
		enter(t, withTasks(`set_fact: {made: "{{ '{{ ' ~ inventory_hostname ~ ' }}' }}"}`))
		o := options(t, "")
		o.AnsibleVersion = version
		_, trouble := run(t.Context(), o)
		assert.Equal(t, isRefused, strings.Contains(trouble, "together from parts"), trouble)
	}
}
