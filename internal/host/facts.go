package host

import (
	"cmp"
	"context"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// FactNames lists the facts that every host has.
func FactNames() []string {
	return []string{
		"all_ipv4_addresses", "all_ipv6_addresses", "architecture", "date_time", "default_ipv4", "default_ipv6", "distribution",
		"distribution_major_version", "distribution_release", "distribution_version", "domain", "env", "fqdn", "hostname", "interfaces",
		"kernel", "machine", "machine_id", "memfree_mb", "memtotal_mb", "nodename", "os_family", "pkg_mgr", "processor_nproc",
		"processor_vcpus", "service_mgr", "swapfree_mb", "swaptotal_mb", "system", "user_dir", "user_gid", "user_id", "user_uid",
	}
}

var interfaceName = regexp.MustCompile(`^(lo|(eth|en[opsx]|bond|br|wl|ib|vlan|wg)\w*\d\w*)$`)

// IsFact reports whether ansible_NAME is a fact, or may be one because it is named like a network interface.
func IsFact(name string) bool {
	return slices.Contains(FactNames(), name) || interfaceName.MatchString(name)
}

// Facts gathers the host's facts in one round trip.
func (s *Session) Facts(ctx context.Context) (value.Value, error) {
	found, err := s.look(ctx, transport.Probe{Kind: transport.QueryProbe, Subject: "r_facts"})
	if err != nil {
		return value.Null(), err
	}
	sections := map[string]string{}
	for section := range strings.SplitSeq(string(found.Output), "\x00") {
		name, text, _ := strings.Cut(section, "\n")
		sections[name] = strings.TrimSpace(text)
	}
	facts := map[string]any{}
	for _, part := range []func(map[string]string, map[string]any){systemFacts, distributionFacts, networkFacts, timeFacts} {
		part(sections, facts)
	}
	return value.FromGo(facts), nil
}

// words splits text and pads the result, since any command may be missing on a host.
func words(text string, n int) []string { return append(strings.Fields(text), make([]string, n)...) }

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func pairs(text, separator string) map[string]string {
	found := map[string]string{}
	for line := range strings.Lines(text) {
		if key, rest, ok := strings.Cut(strings.TrimSuffix(line, "\n"), separator); ok {
			found[key] = rest
		}
	}
	return found
}

func systemFacts(sections map[string]string, facts map[string]any) {
	uname := words(sections["uname"], 4)
	id := words(sections["id"], 3)
	env := map[string]any{}
	facts["system"] = uname[0]
	facts["nodename"] = uname[1]
	facts["kernel"] = uname[2]
	facts["architecture"] = uname[3]
	facts["machine"] = uname[3]
	fqdn := uname[1]
	if canonical := words(sections["hosts"], 2)[1]; strings.Contains(canonical, ".") {
		fqdn = canonical
	}
	facts["hostname"], _, _ = strings.Cut(uname[1], ".")
	_, facts["domain"], _ = strings.Cut(fqdn, ".")
	for key, text := range pairs(sections["env"], "=") {
		env[key] = text
	}
	delete(env, "LC_ALL")
	facts["fqdn"] = fqdn
	facts["env"] = env
	facts["machine_id"] = sections["/etc/machine-id"]
	facts["user_id"] = id[0]
	facts["user_uid"] = number(id[1])
	facts["user_gid"] = number(id[2])
	facts["user_dir"] = env["HOME"]
	facts["processor_vcpus"] = number(sections["cpus"])
	facts["processor_nproc"] = number(sections["cpus"])
	memory := pairs(sections["/proc/meminfo"], ":")
	for _, key := range []string{"MemTotal", "MemFree", "SwapTotal", "SwapFree"} {
		facts[strings.ToLower(key)+"_mb"] = number(words(memory[key], 1)[0]) / 1024
	}
	managers := Managers(strings.Fields(sections["managers"]))
	facts["pkg_mgr"] = cmp.Or(managers.Packages(), "unknown")
	facts["service_mgr"] = cmp.Or(managers.Services(), "service")
}

// Managers is the system tools that a host has.
type Managers []string

// ManagersProbe asks for them.
func ManagersProbe() transport.Probe {
	return transport.Probe{Kind: transport.QueryProbe, Subject: "r_managers"}
}

// Packages is "apt", "dnf", "apk" or "".
func (m Managers) Packages() string {
	for _, tool := range []string{"apt-get", "dnf", "apk"} {
		if slices.Contains(m, tool) {
			return strings.TrimSuffix(tool, "-get")
		}
	}
	return ""
}

// Services is "systemd", "openrc" or "".
func (m Managers) Services() string {
	if slices.Contains(m, "systemd") {
		return "systemd"
	} else if slices.Contains(m, "rc-service") {
		return "openrc"
	}
	return ""
}

func distributionFacts(sections map[string]string, facts map[string]any) {
	release := pairs(strings.NewReplacer(`"`, "", "'", "").Replace(sections["/etc/os-release"]), "=")
	id, version := release["ID"], release["VERSION_ID"]
	if exact := sections["/etc/debian_version"]; id == "debian" && strings.HasPrefix(exact, version+".") {
		version = exact
	}
	name := cmp.Or(map[string]string{
		"rhel": "RedHat", "centos": "CentOS", "almalinux": "AlmaLinux", "ol": "OracleLinux", "amzn": "Amazon", "arch": "Archlinux",
		"sles": "SLES", "opensuse-leap": "openSUSE Leap",
	}[id], strings.ToUpper(id[:min(1, len(id))])+id[min(1, len(id)):], "NA")
	family := name
	for _, like := range strings.Fields(id + " " + release["ID_LIKE"]) {
		family = cmp.Or(map[string]string{"debian": "Debian", "rhel": "RedHat", "fedora": "RedHat", "suse": "Suse"}[like], family)
	}
	facts["distribution"] = name
	facts["os_family"] = family
	facts["distribution_version"] = version
	facts["distribution_major_version"], _, _ = strings.Cut(version, ".")
	facts["distribution_release"] = cmp.Or(release["VERSION_CODENAME"], "NA")
}

func wordAfter(fields []string, key string) string {
	if i := slices.Index(fields, key); i >= 0 && i+1 < len(fields) {
		return fields[i+1]
	}
	return ""
}

func networkFacts(sections map[string]string, facts map[string]any) {
	var names []string
	all := map[string][]string{}
	devices := map[string]map[string]any{}
	for line := range strings.Lines(sections["addresses"]) {
		fields := words(line, 4)
		prefix, err := netip.ParsePrefix(fields[3])
		if err != nil {
			continue
		}
		name, family := fields[1], "ipv4"
		if prefix.Addr().Is6() {
			family = "ipv6"
		}
		if devices[name] == nil {
			names = append(names, name)
			devices[name] = map[string]any{"device": name}
		}
		if devices[name][family] == nil {
			devices[name][family] = map[string]any{
				"address": prefix.Addr().String(), "prefix": strconv.Itoa(prefix.Bits()), "network": prefix.Masked().Addr().String(),
			}
		}
		if !prefix.Addr().IsLoopback() {
			all[family] = append(all[family], prefix.Addr().String())
		}
	}
	for _, family := range []string{"ipv4", "ipv6"} {
		route := strings.Fields(sections["route"+family[3:]])
		chosen := map[string]any{}
		if address, ok := devices[wordAfter(route, "dev")][family].(map[string]any); ok {
			chosen = maps.Clone(address)
			chosen["interface"] = wordAfter(route, "dev")
			chosen["gateway"] = wordAfter(route, "via")
			chosen["address"] = cmp.Or(wordAfter(route, "src"), address["address"].(string))
		}
		facts["default_"+family] = chosen
		facts["all_"+family+"_addresses"] = all[family]
	}
	for name, device := range devices {
		if key := strings.ReplaceAll(name, "-", "_"); !slices.Contains(FactNames(), key) {
			facts[key] = device
		}
	}
	facts["interfaces"] = names
}

func timeFacts(sections map[string]string, facts map[string]any) {
	date := words(sections["date"], 3)
	zone, _ := time.Parse("-0700", date[1])
	now := time.Unix(int64(number(date[0])), 0).In(zone.Location())
	parts := map[string]any{"epoch": date[0], "tz": date[2], "tz_offset": date[1], "iso8601": now.UTC().Format(time.RFC3339)}
	for key, layout := range map[string]string{
		"date": time.DateOnly, "time": time.TimeOnly, "year": "2006", "month": "01", "day": "02", "hour": "15", "minute": "04",
		"second": "05", "weekday": "Monday", "iso8601_basic_short": "20060102T150405",
	} {
		parts[key] = now.Format(layout)
	}
	facts["date_time"] = parts
}
