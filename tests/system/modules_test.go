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

// sameTasks compares each task's status, and the result of one that did not fail. Of debug and shell, it compares what they print.
func sameTasks(t *testing.T, want, got []task) {
	require.NotEmpty(t, want)
	for _, ansible := range want {
		at := slices.IndexFunc(got, func(own task) bool { return own.Name == ansible.Name })
		if !assert.GreaterOrEqual(t, at, 0, "%s did not run", ansible.Name) ||
			!assert.Equal(t, ansible.Status, got[at].Status, "%s: %v; Ansible: %v", ansible.Name, got[at].Result["msg"],
				ansible.Result["msg"]) ||
			ansible.Status == "failed" {
			continue
		}
		for key, item := range ansible.Result {
			if lines, isList := item.([]any); isList && key == "results" { // dnf's remarks are left out.
				item = slices.DeleteFunc(lines, func(line any) bool { return !packageChange.MatchString(line.(string)) })
			} else if text, isText := item.(string); isText { // Ansible 2.20 turns a package's missing epoch into text.
				item = strings.Replace(text, `"epoch": "None"`, `"epoch": null`, 1)
			}
			prints := ansible.Result["action"] == "shell" && key == "stdout" || ansible.Result["action"] == "debug" && key == "msg"
			if prints || !slices.Contains(strings.Fields(ownWords), key) && key[0] != '_' && key != "ansible_facts" {
				assert.Equal(t, item, got[at].Result[key], "%s: %s", ansible.Name, key)
			}
		}
	}
}

// compareModules leaves out the lines of the state that start with any of except.
func compareModules(t *testing.T, playbook, prepare string, except ...string) {
	tr := trial{playbook: playbook, prepare: prepare, runs: 1}
	want, got := tr.withAnsible(t), tr.withRunner(t)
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
	compareModules(t, "system.yml", `printf '[Service]\nExecStart=/bin/sleep 1d\nExecReload=/bin/true\n[Install]\nWantedBy=multi-user.target\n' |
tee /lib/systemd/system/lab.service >/lib/systemd/system/lab@.service`,
		// Ansible has hostnamectl set the pretty name too, which also resets the file's mode.
		"/etc/machine-info", "/etc/hostname f")
}

// volatileFacts differ from one moment, or one process, to the next. Of those, only the keys are compared.
const volatileFacts = "date_time env loadavg memfree_mb memory_mb swapfree_mb uptime_seconds " +
	"size_available block_available block_used inode_available inode_used"

// lackingFacts are listed in docs/host-modules.md.
const lackingFacts = "distribution_file_parsed distribution_file_path fibre_channel_wwn hostnqn iscsi_iqn system_capabilities " +
	"system_capabilities_enforced"

func sameFacts(t *testing.T, path string, want, got any) {
	name := strings.TrimPrefix(path[strings.LastIndexByte(path, '.')+1:], "ansible_")
	fields, isMap := want.(map[string]any)
	items, isList := want.([]any)
	own, _ := got.([]any)
	switch {
	case slices.Contains(strings.Fields(lackingFacts), name):
		assert.Nil(t, got, path)
	case slices.Contains(strings.Fields(volatileFacts), name):
		assert.IsType(t, want, got, path)
	case isMap && assert.IsType(t, want, got, path):
		for key, item := range fields {
			sameFacts(t, path+"."+key, item, got.(map[string]any)[key])
		}
		assert.LessOrEqual(t, len(got.(map[string]any)), len(fields), path)
	case name == "mounts" && assert.Len(t, own, len(items), path):
		for _, mount := range items {
			at := slices.IndexFunc(own, func(other any) bool { return other.(map[string]any)["mount"] == mount.(map[string]any)["mount"] })
			sameFacts(t, path+".mount", mount, own[max(0, at)])
		}
	case isList:
		assert.ElementsMatch(t, items, got, path)
	default:
		assert.Equal(t, want, got, path)
	}
}

// TestFacts has both tools in one container, since two would have other addresses.
func TestFacts(t *testing.T) {
	box := trial{prepare: `ip link delete eth0; ip link add br-x type bridge; ip link add eth0 type veth peer name eth1
ip link set eth1 master br-x; for link in br-x eth0 eth1; do ip link set $link addrgenmode none up; done
ip addr add 192.0.2.5/24 brd + dev eth0; ip addr add 192.0.2.6/24 dev eth0; ip addr add 198.51.100.1/25 dev eth0 label eth0:1
ip addr add 2001:db8::5/64 dev eth0 nodad; ip route add default via 192.0.2.1; ip -6 route add default via 2001:db8::1
mkdir -p /etc/ansible/facts.d; cd /etc/ansible/facts.d; printf '[Main]\nKey = a b\n' >ini.fact; echo nonsense >broken.fact
printf '#!/bin/sh\necho "{\\"n\\": [1, true]}"\n' >script.fact; chmod +x script.fact`}.boot(t)
	want := runAnsible(t, box, "facts.yml")
	got := runRunner(t, box, "facts.yml")
	require.Len(t, got, len(want))
	for i := range want {
		facts := want[i].Result["ansible_facts"].(map[string]any)
		if packages, _ := facts["packages"].(map[string]any); packages != nil {
			for _, versions := range packages {
				delete(versions.([]any)[0].(map[string]any), "origin")
			}
		}
		// Each tool runs as a unit of its own.
		for _, all := range []any{facts["services"], got[i].Result["ansible_facts"].(map[string]any)["services"]} {
			services, _ := all.(map[string]any)
			for name := range services {
				if strings.HasPrefix(name, "run-") {
					delete(services, name)
				}
			}
		}
		sameFacts(t, want[i].Name, facts, got[i].Result["ansible_facts"])
	}
}
