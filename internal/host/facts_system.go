package host

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var intel32 = regexp.MustCompile(`^i[3-6]86$`)

func platformFacts(a answer, facts factMap) {
	uname := strings.Fields(a.sections["uname"])
	if len(uname) < 4 {
		return
	}
	machine := uname[len(uname)-1]
	facts["system"], facts["nodename"], facts["kernel"] = uname[0], uname[1], uname[2]
	_, version, _ := strings.Cut(a.sections["uname"], " "+uname[2]+" ")
	facts["kernel_version"] = strings.TrimSuffix(version, " "+machine)
	facts["machine"], facts["architecture"] = machine, intel32.ReplaceAllString(machine, "i386")
	facts["hostname"], _, _ = strings.Cut(uname[1], ".")
	setIfAny(facts, "machine_id", words(cmp.Or(a.files["/var/lib/dbus/machine-id"], a.files["/etc/machine-id"]), 1)[0])
}

// fqdnFacts takes the first name with a dot among those of the host's own address.
func fqdnFacts(a answer, facts factMap) {
	line, _, _ := strings.Cut(a.sections["hosts"], "\n")
	names := words(line, 2)[1:]
	fqdn := cmp.Or(names[max(0, slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, ".") }))], a.sections["name"])
	facts["fqdn"] = fqdn
	_, facts["domain"], _ = strings.Cut(fqdn, ".")
}

func userspaceFacts(a answer, facts factMap) {
	bits, machine := a.sections["bits"], a.sections["machine"]
	setIfAny(facts, "userspace_bits", bits)
	if machine == "x86_64" || intel32.MatchString(machine) {
		setIfAny(facts, "userspace_architecture", map[string]string{"64": "x86_64", "32": "i386"}[bits])
	}
}

func serviceManagerFact(a answer, facts factMap) {
	switch first := a.files["/proc/1/comm"]; {
	case first != "" && first != "init" && !strings.HasSuffix(first, "sh"):
		facts["service_mgr"] = cmp.Or(map[string]string{"procd": "openwrt_init", "runit-init": "runit", "openrc-init": "openrc"}[first], first)
	case a.exists("/sbin/openrc") && !a.exists("/run/systemd/system"):
		facts["service_mgr"] = "openrc"
	case a.exists("/run/systemd/system") || a.exists("systemd-init"):
		facts["service_mgr"] = "systemd"
	case a.exists("/etc/init.d"):
		facts["service_mgr"] = "sysvinit"
	default:
		facts["service_mgr"] = "service"
	}
}

var idField = regexp.MustCompile(`(\w+)=(\d+)`)

func userFacts(a answer, facts factMap) {
	ids := map[string]string{}
	for _, match := range idField.FindAllStringSubmatch(a.sections["id"], -1) {
		ids[match[1]] = match[2]
	}
	facts["real_user_id"], facts["effective_user_id"] = number(ids["uid"]), number(cmp.Or(ids["euid"], ids["uid"]))
	facts["real_group_id"], facts["effective_group_id"] = number(ids["gid"]), number(cmp.Or(ids["egid"], ids["gid"]))
	entry := append(strings.Split(a.sections["passwd"], ":"), make([]string, 7)...)
	facts["user_id"], facts["user_uid"] = cmp.Or(entry[0], ids["uid"]), number(ids["uid"])
	facts["user_gid"], facts["user_gecos"], facts["user_shell"] = number(cmp.Or(entry[3], ids["gid"])), entry[4], entry[6]
	facts["user_dir"] = cmp.Or(entry[5], pairs(a.sections["env"], "=")["HOME"])
}

var assignment = regexp.MustCompile(`(?m)^([A-Za-z_][\w%]*)=`)

func environmentFact(a answer, facts factMap) {
	env, text := factMap{}, a.sections["env"]
	starts := assignment.FindAllStringSubmatchIndex(text, -1)
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0] - 1
		}
		env[text[at[2]:at[3]]] = text[at[1]:end]
	}
	delete(env, "LC_ALL")
	facts["env"] = env
}

func dnsFact(a answer, facts factMap) {
	dns := factMap{}
	var servers []string
	for line := range strings.Lines(a.files["/etc/resolv.conf"]) {
		switch fields := strings.Fields(line); words(line, 1)[0] {
		case "nameserver":
			servers = append(servers, fields[1:]...)
			dns["nameservers"] = servers
		case "domain":
			setIfAny(dns, "domain", wordAfter(fields, "domain"))
		case "search", "sortlist":
			dns[fields[0]] = fields[1:]
		case "options":
			dns["options"] = flagsOrValues(fields[1:], ":")
		}
	}
	facts["dns"] = dns
}

// flagsOrValues makes true of a word that has no value.
func flagsOrValues(items []string, separator string) factMap {
	found := factMap{}
	for _, item := range items {
		name, text, hasValue := strings.Cut(item, separator)
		found[name] = true
		if hasValue {
			found[name] = text
		}
	}
	return found
}

func kernelArgumentFacts(a answer, facts factMap) {
	arguments := strings.Fields(a.files["/proc/cmdline"])
	if len(arguments) == 0 {
		return
	}
	every, repeats := flagsOrValues(arguments, "="), map[string][]string{}
	for _, argument := range arguments {
		if name, text, hasValue := strings.Cut(argument, "="); hasValue {
			repeats[name] = append(repeats[name], text)
			if len(repeats[name]) > 1 {
				every[name] = repeats[name]
			}
		}
	}
	facts["cmdline"], facts["proc_cmdline"] = flagsOrValues(arguments, "="), every
}

func selinuxFacts(a answer, facts factMap) {
	hasLibrary := slices.ContainsFunc(a.existing, func(name string) bool { return path.Base(name) == "libselinux.so.1" })
	enforce, config := a.files["/sys/fs/selinux/enforce"], pairs(a.files["/etc/selinux/config"], "=")
	facts["selinux_python_present"] = hasLibrary
	switch {
	case !hasLibrary:
		facts["selinux"] = factMap{"status": "Missing selinux Python library"}
	case enforce == "" || len(config) == 0:
		facts["selinux"] = factMap{"status": "disabled"}
	default:
		facts["selinux"] = factMap{
			"status": "enabled", "mode": map[string]string{"0": "permissive", "1": "enforcing"}[enforce],
			"config_mode": cmp.Or(strings.ToLower(config["SELINUX"]), "unknown"), "type": cmp.Or(config["SELINUXTYPE"], "targeted"),
			"policyvers": number(a.files["/sys/fs/selinux/policyvers"]),
		}
	}
}

func apparmorFact(a answer, facts factMap) {
	status := "disabled"
	if a.exists("/sys/kernel/security/apparmor") {
		status = "enabled"
	}
	facts["apparmor"] = factMap{"status": status}
}

func fipsFact(a answer, facts factMap) {
	facts["fips"] = a.files["/proc/sys/crypto/fips_enabled"] == "1"
}

const hostKeyKinds = "dsa ecdsa ed25519 rsa"

func hostKeyNames() (names string) {
	for kind := range strings.FieldsSeq(hostKeyKinds) {
		names += fmt.Sprintf("ssh_host_key_%s_public ssh_host_key_%[1]s_public_keytype ", kind)
	}
	return names
}

func hostKeyFacts(a answer, facts factMap) {
	for kind := range strings.FieldsSeq(hostKeyKinds) {
		key := words(a.files["/etc/ssh/ssh_host_"+kind+"_key.pub"], 2)
		setIfAny(facts, "ssh_host_key_"+kind+"_public_keytype", key[0])
		setIfAny(facts, "ssh_host_key_"+kind+"_public", key[1])
	}
}

func loadFact(a answer, facts factMap) {
	load := factMap{}
	for i, span := range []string{"1m", "5m", "15m"} {
		load[span], _ = strconv.ParseFloat(words(a.files["/proc/loadavg"], 3)[i], 64)
	}
	facts["loadavg"] = load
}

func dateFact(a answer, facts factMap) {
	date, seasons := words(a.sections["date"], 5), words(a.sections["seasons"], 4)
	zone, _ := time.Parse("-0700", date[2])
	now := time.Unix(int64(number(date[1])), int64(number(date[4]))).In(zone.Location())
	summer := seasons[3]
	if number(seasons[0]) > number(seasons[2]) {
		summer = seasons[1]
	}
	sinceMonday := (int(now.Weekday()) + 6) % 7
	parts := factMap{
		"epoch": date[1], "epoch_int": date[1], "tz": date[3], "tz_offset": date[2], "tz_dst": cmp.Or(summer, date[3]),
		"iso8601": now.UTC().Format(time.RFC3339), "iso8601_micro": now.UTC().Format("2006-01-02T15:04:05.000000Z"),
		"iso8601_basic":  strings.Replace(now.Format("20060102T150405.000000"), ".", "", 1),
		"weekday_number": strconv.Itoa(int(now.Weekday())), "weeknumber": fmt.Sprintf("%02d", (now.YearDay()+6-sinceMonday)/7),
	}
	for key, layout := range map[string]string{
		"date": time.DateOnly, "time": time.TimeOnly, "year": "2006", "month": "01", "day": "02", "hour": "15", "minute": "04",
		"second": "05", "weekday": "Monday", "iso8601_basic_short": "20060102T150405",
	} {
		parts[key] = now.Format(layout)
	}
	facts["date_time"] = parts
}
