package host

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/value"
)

var askedPart = regexp.MustCompile(`section 'part (\w+)'`)

// recorded answers each part that is asked for with the same sections, which start with "§", and notes the parts.
func recorded(sections string, asked *[]string) Ask {
	return func(probe transport.Probe) (found transport.Finding, _ error) {
		var parts []string
		for _, match := range askedPart.FindAllStringSubmatch(probe.Subject, -1) {
			parts = append(parts, match[1])
			found.Output = append(found.Output, strings.ReplaceAll("§part "+match[1]+"\n"+sections, "§", "\x00")...)
		}
		*asked = append(*asked, strings.Join(parts, " "))
		return found, nil
	}
}

func factAt(t *testing.T, facts value.Value, path string) string {
	for key := range strings.SplitSeq(path, ".") {
		var err error
		facts, err = facts.Step(value.String(key), path)
		require.NoError(t, err)
	}
	return facts.Text()
}

func TestACostlyFactIsGatheredOnceAndOnlyWhenRead(t *testing.T) {
	var asked []string
	var facts Facts
	ask := recorded("§uname\nLinux a.b 6.1 #1 SMP x86_64\n", &asked)
	require.NoError(t, facts.Gather(ask, nil))
	assert.Equal(t, "a", factAt(t, facts.Map(ask), "hostname"))
	unknown, err := facts.Map(nil).Step(value.String("mounts"), "")
	assert.True(t, err == nil && !unknown.IsKnown(), "looking ahead must not ask")
	for range 2 {
		assert.Equal(t, "[]", factAt(t, facts.Map(ask), "mounts"))
	}
	assert.Equal(t, []string{"basics", "mounts"}, asked)
	assert.Equal(t, "#1 SMP", facts.Map(ask).Force().Field("kernel_version").Text())
	assert.Len(t, asked, 3, "all the rest takes one round trip")
}

const (
	networkSections = `§files
./eth0/mtu:1500
./eth0/type:1
./eth0/address:02:00:00:00:00:01
./br-x/mtu:1400
./br-x/bridge/bridge_id:8000.1
§exist
./br-x/brif/eth0
§addresses
2: eth0    inet 10.0.0.5/24 brd 10.0.0.255 scope global eth0\       valid_lft forever
2: eth0    inet 10.0.0.6/24 scope global secondary eth0\       valid_lft forever
2: eth0    inet 10.1.0.1/16 scope global eth0:1\       valid_lft forever
2: eth0    inet6 fd00::5/64 scope global \       valid_lft forever
§route4
8.8.8.8 via 10.0.0.1 dev eth0 src 10.0.0.5 uid 0
`
	storageSections = `§files
/proc/self/mounts:/dev/sda1 /a\040b ext4 rw 0 0
/proc/self/mounts:tmpfs /run tmpfs rw 0 0
sda/size:2097152
sda/sda1/start:2048
sda/sda1/size:1024
§uuids
/dev/sda1  abcd
§sizes
4096 4096 10 4 9 8 /a b
§links
lrwxrwxrwx 1 root root 0 Jan  1 00:00 ./sda -> ../devices/sda
lrwxrwxrwx 1 root root 0 Jan  1 00:00 /dev/disk/by-uuid/abcd -> ../../sda1
`
	selinuxSections = "§files\n/sys/fs/selinux/enforce:0\n/etc/selinux/config:SELINUX=enforcing\n§exist\n/lib64/libselinux.so.1\n"
	localSections   = "§fact a.fact\n{\"n\": 1}\n§fact b.fact\n[S]\nKey = v\n§fact c.fact\n§failed c.fact\n3\n§dangling d.fact\n"
)

func TestFactsFromWhatAHostSays(t *testing.T) {
	release := func(lines ...string) string {
		return "§files\n/etc/os-release:" + strings.Join(lines, "\n/etc/os-release:") + "\n"
	}
	rocky := release(`ID="rocky"`, `ID_LIKE="rhel centos fedora"`, `VERSION_ID="9.3"`, `VERSION="9.3 (Blue Onyx)"`) +
		"§exist\n/usr/bin/dnf\n"
	const date = "§date\n2024 1704067200 +1100 AEDT N\n§seasons\n+1100 AEDT\n+1000 AEST\n"
	for _, c := range []struct{ sections, path, want string }{
		{rocky, "os_family", "RedHat"}, {rocky, "distribution_release", "Blue Onyx"}, {rocky, "pkg_mgr", "dnf"},
		{release("ID=debian", "VERSION_ID=12") + "/etc/debian_version:12.7\n", "distribution_version", "12.7"},
		{release("ID=opensuse-leap", "ID_LIKE=suse", "VERSION_ID=15.6"), "distribution_release", "6"},
		{networkSections, "default_ipv4.netmask", "255.255.255.0"}, {networkSections, "default_ipv4.macaddress", "02:00:00:00:00:01"},
		{networkSections, "default_ipv6", "{}"}, {networkSections, "eth0.ipv4_secondaries.0.address", "10.0.0.6"},
		{networkSections, "eth0_1.ipv4.network", "10.1.0.0"}, {networkSections, "eth0.ipv6.0.prefix", "64"},
		{networkSections, "br_x.interfaces", `["eth0"]`}, {networkSections, "interfaces.0", "br-x"},
		{storageSections, "mounts.-1.size_available", "16384"}, {storageSections, "mounts.0.uuid", "abcd"},
		{storageSections, "devices.sda.size", "1.00 GB"}, {storageSections, "devices.sda.partitions.sda1.uuid", "abcd"},
		{selinuxSections, "selinux.mode", "permissive"}, {selinuxSections, "selinux.config_mode", "enforcing"},
		{localSections, "local.a.n", "1"}, {localSections, "ansible_local.b.S.key", "v"},
		{localSections, "local.d", "Could not stat fact (/etc/ansible/facts.d/d.fact): it is a link that leads nowhere"},
		{localSections, "local.c", "Failure executing fact script (/etc/ansible/facts.d/c.fact), rc: 3"},
		{"§files\n" + firmwareFolder + "sys_vendor:QEMU\n§exist\n/dev/kvm\n", "virtualization_role", "guest"},
		{"§files\n" + firmwareFolder + "sys_vendor:QEMU\n§exist\n/.dockerenv\n", "virtualization_type", "docker"},
		{"§cpuinfo\nprocessor : 0\nphysical id : 0\nphysical id : 1\nsiblings : 8\ncpu cores : 4\n", "processor_vcpus", "16"},
		{"§cpuinfo\nprocessor : 0\nprocessor : 1\n", "processor_count", "2"},
		{"§vgs\nvg,9.00,1.00,1,1\n§lvs\n  root,8.00,vg\n", "lvm.vgs.vg.lvs.root.size_g", "8.00"},
		{"§name\na\n§hosts\n127.0.1.1  a a.b.c\n", "domain", "b.c"}, {"§env\nA=1\n2\nB=x=y\n", "env.A", "1\n2"},
		{date, "date_time.tz_dst", "AEDT"}, {date, "date_time.weeknumber", "01"}, {date, "date_time.hour", "11"},
	} {
		assert.Equal(t, c.want, factAt(t, new(Facts).Map(recorded(c.sections, new([]string))), c.path), c.path)
	}
}

func TestSetupAsksOnlyForWhatIsSelected(t *testing.T) {
	for _, c := range []struct{ subsets, filter, asked, names string }{
		{"all", "ansible_default_ipv4", "network", "ansible_default_ipv4"},
		{"!all", "ansible_*_mb", "", ""},
		{"!all hardware", "memtotal_mb", "basics", "ansible_memtotal_mb"},
		{"!all !min lsb", "", "lsb", "ansible_lsb"},
		{"network", "ansible_eth0*", "network", "ansible_eth0 ansible_eth0_1"},
	} {
		var asked []string
		subsets, err := Subsets(strings.Fields(c.subsets))
		require.NoError(t, err)
		facts, err := new(Facts).Select(recorded(networkSections, &asked), subsets, strings.Fields(c.filter))
		require.NoError(t, err)
		assert.Equal(t, []string{c.asked, c.names}, []string{strings.Join(asked, ","), strings.Join(slices.Sorted(maps.Keys(facts)), " ")}, c)
	}
	_, err := Subsets([]string{"netwerk"})
	assert.ErrorContains(t, err, `"network"`)
}

func TestWhichVariablesMayBeFacts(t *testing.T) {
	for name, want := range map[string]bool{
		"kernel": true, "docker0": true, "ens3f1": true, "br_ex": true, "cilium_host": true, "port": false, "kernal": false,
		"default_ipv5": false,
		"python3":      false, "local": true,
	} {
		assert.Equal(t, want, IsFact(name), name)
	}
}
