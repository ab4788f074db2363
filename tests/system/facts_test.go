//go:build system

package system

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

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
	switch {
	case slices.Contains(strings.Fields(lackingFacts), name):
		assert.Nil(t, got, path)
	case slices.Contains(strings.Fields(volatileFacts), name):
		assert.IsType(t, want, got, path)
	case name == "mounts":
		assert.Len(t, got, len(items), path)
		sameFields(t, path, byMountPoint(want), byMountPoint(got))
	case isMap:
		sameFields(t, path, fields, got)
	case isList:
		assert.ElementsMatch(t, items, got, path)
	default:
		assert.Equal(t, want, got, path)
	}
}

func sameFields(t *testing.T, path string, want map[string]any, got any) {
	require.IsType(t, want, got, path)
	own := got.(map[string]any)
	for key, item := range want {
		sameFacts(t, path+"."+key, item, own[key])
	}
	assert.LessOrEqual(t, len(own), len(want), path)
}

func byMountPoint(mounts any) map[string]any {
	found := map[string]any{}
	for _, mount := range mounts.([]any) {
		found[mount.(map[string]any)["mount"].(string)] = mount
	}
	return found
}

// factsOf leaves out the transient unit that the tool itself ran as.
func factsOf(gathered task) map[string]any {
	facts := gathered.Result["ansible_facts"].(map[string]any)
	services, _ := facts["services"].(map[string]any)
	maps.DeleteFunc(services, func(name string, _ any) bool { return strings.HasPrefix(name, "run-") })
	return facts
}

// TestFacts has both tools in one container, since two would have other addresses.
func TestFacts(t *testing.T) {
	t.Parallel()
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
		facts := factsOf(want[i])
		packages, _ := facts["packages"].(map[string]any)
		for _, versions := range packages {
			delete(versions.([]any)[0].(map[string]any), "origin")
		}
		sameFacts(t, want[i].Name, facts, factsOf(got[i]))
	}
}
