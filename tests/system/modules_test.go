//go:build system

package system

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ownWords are the keys of a result that are prose, a program's output or the time, and those that only Ansible has.
const ownWords = "changed failed msg diff invocation warnings deprecations exception action stdout stderr stdout_lines stderr_lines " +
	"cache_update_time status cmd start end delta skipped fingerprint public_key ssh_fingerprint ssh_public_key backupdest"

var packageChange = regexp.MustCompile(`^(Installed|Removed): `)

// sameTasks compares each task's status, and the result of one that did not fail.
func sameTasks(t *testing.T, want, got []task) {
	require.NotEmpty(t, want)
	for _, ansible := range want {
		at := slices.IndexFunc(got, func(own task) bool { return own.Name == ansible.Name })
		require.GreaterOrEqual(t, at, 0, "%s did not run", ansible.Name)
		own := got[at]
		assert.Equal(t, ansible.Status, own.Status, "%s: %v; Ansible: %v", ansible.Name, own.Result["msg"], ansible.Result["msg"])
		if ansible.Status != "failed" {
			sameResult(t, ansible, own)
		}
	}
}

func sameResult(t *testing.T, ansible, own task) {
	for key, item := range ansible.Result {
		if isCompared(ansible.Result["action"], key) {
			assert.Equal(t, withoutQuirks(key, item), own.Result[key], "%s: %s", ansible.Name, key)
		}
	}
}

// isCompared is also true for what a debug or a shell prints.
func isCompared(module any, key string) bool {
	switch {
	case module == "shell" && key == "stdout", module == "debug" && key == "msg":
		return true
	case strings.HasPrefix(key, "_"), key == "ansible_facts":
		return false
	default:
		return !slices.Contains(strings.Fields(ownWords), key)
	}
}

func withoutQuirks(key string, item any) any {
	if text, isText := item.(string); isText {
		// Ansible 2.20 turns a package's missing epoch into text.
		return strings.Replace(text, `"epoch": "None"`, `"epoch": null`, 1)
	}
	if lines, isList := item.([]any); isList && key == "results" {
		// dnf's remarks are left out.
		return slices.DeleteFunc(lines, func(line any) bool { return !packageChange.MatchString(line.(string)) })
	}
	return item
}

// compareModules leaves out the lines of the state that start with any of except.
func compareModules(t *testing.T, playbook, prepare string, except ...string) {
	t.Parallel()
	tr := trial{playbook: playbook, prepare: prepare, runs: 1}
	want := tr.withAnsible(t)
	got := tr.withRunner(t)
	sameTasks(t, want.Runs[0], got.Runs[0])
	excepted := func(line string) bool {
		return slices.ContainsFunc(except, func(start string) bool { return strings.HasPrefix(line, start) })
	}
	sameState(t, slices.DeleteFunc(want.State, excepted), slices.DeleteFunc(got.State, excepted))
}

func TestPackages(t *testing.T) {
	compareModules(t, "packages.yml", `systemd-run -q python3 -m http.server -b 127.0.0.1 -d /opt/lab 8000
mkdir -p /etc/yum.repos.d; rpm --initdb
until python3 -c 'import socket; socket.create_connection(("127.0.0.1", 8000))' 2>/dev/null; do sleep 1; done`,
		// Ansible leaves gpg's own folder and an empty keyring behind, and writes sources.list anew with the same text.
		"/root/.gnupg", "/etc/apt/lab.gpg ", "/etc/apt/sources.list holds")
}

func TestServicesAndSettings(t *testing.T) {
	compareModules(t, "system.yml",
		`printf '[Service]\nExecStart=/bin/sleep 1d\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n' |
tee /lib/systemd/system/lab.service >/lib/systemd/system/lab@.service`,
		// Ansible has hostnamectl set the pretty name too, which also resets the file's mode.
		"/etc/machine-info", "/etc/hostname f")
}
