package system

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/moduletest"
)

func TestAlternatives(t *testing.T) {
	const debian = "ed - manual mode\n  link best version is /b\n  link currently points to /a\n  link ed is /bin/ed\n" +
		"  slave ed.1 is /man/ed.1\n/a - priority 10\n  slave ed.1: /man/a.1\n/b - priority 20\n"
	const redHat = "ed - status is auto.\n link currently points to /a\n/a - family one priority 10\n/b - family two priority 5\n"
	for _, c := range []struct{ shown, args, want string }{
		{debian, "path: /a", ""},
		{debian, "path: /b", "update-alternatives --set ed /b"},
		{debian, "path: /b, state: auto", "update-alternatives --auto ed"},
		{debian, "path: /a, priority: 30", "update-alternatives --install /bin/ed ed /a 30 --slave /man/ed.1 ed.1 /man/a.1"},
		{debian, "path: /a, subcommands: [{name: ed.1, path: /man/a.1, link: /man/ed.1}]", ""},
		{debian, "path: /c, state: present", "update-alternatives --install /bin/ed ed /c 50"},
		{debian, "path: /none", "/none does not exist"},
		{debian, "path: /c, state: absent", ""},
		{redHat, "family: one", ""},
		{redHat, "family: two", "update-alternatives --set ed two"},
		{redHat, "path: /c", "link is required, since the host does not say where the link of ed is"},
	} {
		host := moduletest.Host{Files: map[string]string{"/a": "", "/c": ""}, Queries: map[string]string{"update-alternatives": c.shown}}
		_, ran := host.Do(t, alternativesModule(), "name: ed, "+c.args)
		assert.Equal(t, c.want, ran, c.args)
	}
}

func TestPamRules(t *testing.T) {
	const file, head = "# first\nauth  required\tpam_a.so x n=1\n", "# first\n# Updated by Ansible - 2020-01-02T00:00:00.000000\n"
	const add = ", new_type: auth, new_control: optional, new_module_path: pam_b.so"
	for args, want := range map[string]string{
		"new_control: required":                           file,
		"state: absent":                                   "\n" + head[len("# first\n"):] + "# first\n",
		"new_control: '[success = 1 default=ignore]'":     head + "auth       [success=1 default=ignore] pam_a.so x n=1\n",
		"state: args_present, module_arguments: 'n=2 z'":  head + "auth       required pam_a.so x n=2 z\n",
		"state: args_absent, module_arguments: [x, nope]": head + "auth       required pam_a.so n=1\n",
		"state: before" + add:                             head + "auth       optional pam_b.so\nauth       required pam_a.so x n=1\n",
		"state: after" + add:                              head + "auth       required pam_a.so x n=1\nauth       optional pam_b.so\n",
	} {
		a := moduletest.Args(t, pamdModule(), "name: s, type: auth, control: required, module_path: pam_a.so, "+args)
		edited, _ := editPam(a, file, time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC))
		assert.Equal(t, want, edited, args)
		_, changes := editPam(a, edited, time.Time{})
		assert.Zero(t, changes, args)
	}
}

func TestLocales(t *testing.T) {
	host := moduletest.Host{
		Files:   map[string]string{localesFile: "# de_DE.UTF-8 UTF-8\nen_US.UTF-8 UTF-8\n", "/usr/share/i18n/SUPPORTED": "fr_FR ISO-8859-1\n"},
		Queries: map[string]string{"locale -a": "C\nen_US.utf8\n"},
	}
	for args, want := range map[string]string{
		"name: en_US.UTF-8":                "",
		"name: [de_DE.UTF-8, fr_FR]":       "de_DE.UTF-8 UTF-8\nen_US.UTF-8 UTF-8\nfr_FR ISO-8859-1\n",
		"name: en_US.UTF-8, state: absent": "# de_DE.UTF-8 UTF-8\n# en_US.UTF-8 UTF-8\n",
	} {
		plan, ran := host.Do(t, localeGenModule(), args)
		if assert.Equal(t, want != "", ran == "locale-gen", args) && want != "" {
			assert.Equal(t, want, string(plan.Files[0].Content))
		}
	}
	_, ran := host.Do(t, localeGenModule(), "name: xx_XX")
	assert.Contains(t, ran, "xx_XX is not among")
}

func TestTimezoneWithAndWithoutSystemd(t *testing.T) {
	host := moduletest.Host{Files: map[string]string{"/etc/": "", zonesFolder + "Asia/Tokyo": "", "/etc/timezone": "Etc/UTC\n"}}
	plan, _ := host.Do(t, timezoneModule(), "name: Asia/Tokyo")
	if assert.Len(t, plan.Files, 2) {
		assert.Equal(t, []string{zonesFolder + "Asia/Tokyo", "Asia/Tokyo\n"}, []string{plan.Files[0].Source, string(plan.Files[1].Content)})
	}
	host.Queries = map[string]string{"timedatectl": "Timezone=Asia/Tokyo\nLocalRTC=no\n"}
	_, ran := host.Do(t, timezoneModule(), "name: Asia/Tokyo, hwclock: local")
	assert.Equal(t, "timedatectl set-local-rtc yes", ran)
	_, ran = host.Do(t, timezoneModule(), "name: Asia/Tokio")
	assert.Contains(t, ran, "no time zone Asia/Tokio")
}

func TestGetentKeepsOrderAndRepeatedKeys(t *testing.T) {
	entries := parseEntries("z 1\nz  2 x\nb\n", "").Value()
	assert.Equal(t, `{"z":[["1"],["2","x"]],"b":[]}`, string(value.JSONStyle{AsWritten: true}.Append(nil, entries, 0)))
}

func TestAModuleThatAnotherFileLoadsGetsNoFileOfItsOwn(t *testing.T) {
	host := moduletest.Host{
		Files:   map[string]string{"/etc/modules-load.d": "k8s.conf\x00", "/etc/modules-load.d/k8s.conf": "overlay\ndummy\n"},
		Queries: map[string]string{"cat /proc/modules": "dummy 1\n"},
	}
	plan, _ := host.Do(t, modprobeModule(), "name: dummy, persistent: present")
	assert.False(t, plan.Changed)
	plan, _ = host.Do(t, modprobeModule(), "name: dummy, persistent: absent")
	if assert.Len(t, plan.Files, 1) {
		assert.Equal(t, "overlay\n#dummy\n", string(plan.Files[0].Content))
	}
}
