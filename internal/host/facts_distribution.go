package host

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	dottedVersion = regexp.MustCompile(`\d+(\.\d+)+`)
	// A release with no VERSION_CODENAME has it in brackets, at the end of VERSION.
	codename = regexp.MustCompile(`\((\D+)\)$`)
)

func osRelease(a answer) map[string]string {
	return pairs(cmp.Or(a.files["/etc/os-release"], a.files["/usr/lib/os-release"]), "=")
}

// distributionName is Ansible's spelling.
func distributionName(id string) string {
	id = strings.ToLower(id)
	return cmp.Or(map[string]string{
		"rhel": "RedHat", "centos": "CentOS", "almalinux": "AlmaLinux", "ol": "OracleLinux", "amzn": "Amazon", "arch": "Archlinux",
		"sles": "SLES", "sled": "SLED", "sles_sap": "SLES_SAP", "opensuse-leap": "openSUSE Leap", "opensuse-tumbleweed": "openSUSE Tumbleweed",
		"opensuse-microos": "openSUSE MicroOS", "raspbian": "Debian", "linuxmint": "Linux Mint", "pop": "Pop!_OS", "openeuler": "openEuler",
		"kylin": "Kylin Linux Advanced Server", "cloudlinux": "CloudLinux", "eurolinux": "EuroLinux", "tencentos": "TencentOS",
		"alinux": "Alibaba", "euleros": "EulerOS", "miraclelinux": "MIRACLE", "openwrt": "OpenWrt",
		"sl-micro": "SL-Micro", "clear-linux-os": "Clear Linux OS", "cumulus-linux": "Cumulus Linux", "neon": "KDE neon", "osmc": "OSMC",
		"steamos": "SteamOS", "pardus": "Pardus GNU/Linux",
	}[id], strings.ToUpper(id[:min(1, len(id))])+id[min(1, len(id)):], "NA")
}

func osFamily(release map[string]string) string {
	family := distributionName(release["ID"])
	for like := range strings.FieldsSeq(strings.ToLower(release["ID"] + " " + release["ID_LIKE"])) {
		family = cmp.Or(map[string]string{
			"debian": "Debian", "ubuntu": "Debian", "uos": "Debian", "deepin": "Debian", "rhel": "RedHat", "fedora": "RedHat", "amzn": "RedHat",
			"openeuler": "RedHat", "kylin": "RedHat", "suse": "Suse", "sles": "Suse", "arch": "Archlinux",
			"devuan": "Debian", "clear-linux-os": "ClearLinux",
		}[like], family)
	}
	return family
}

func distributionFacts(a answer, facts factMap) {
	release := osRelease(a)
	id, version, family := release["ID"], release["VERSION_ID"], osFamily(release)
	name, named := release["VERSION_CODENAME"]
	if match := codename.FindStringSubmatch(release["VERSION"]); !named && match != nil {
		name = cmp.Or(release["UBUNTU_CODENAME"], match[1])
	} else if !named {
		name = "NA"
	}
	switch exact := dottedVersion.FindString(a.files["/etc/debian_version"] + a.files["/etc/redhat-release"]); {
	case id == "debian" && strings.HasPrefix(exact, version+"."), id == "centos" && strings.HasPrefix(exact, version+"."):
		version = strings.Join(strings.Split(exact, ".")[:2], ".")
	case id == "alpine":
		version = cmp.Or(a.files["/etc/alpine-release"], version)
	}
	major, minor, _ := strings.Cut(version, ".")
	switch {
	case strings.Contains(release["NAME"], "CentOS Stream"):
		name = "Stream"
	case id == "opensuse-leap" || strings.HasPrefix(id, "sle"):
		name = cmp.Or(minor, "0")
	case id == "amzn":
		facts["distribution_minor_version"] = cmp.Or(minor, "NA")
	case id == "debian" || id == "raspbian":
		_, minor, _ = strings.Cut(dottedVersion.FindString(a.files["/etc/debian_version"]), ".")
		setIfAny(facts, "distribution_minor_version", minor)
	}
	facts["distribution"], facts["os_family"], facts["distribution_release"] = distributionName(id), family, name
	facts["distribution_version"], facts["distribution_major_version"] = cmp.Or(version, "NA"), cmp.Or(major, "NA")
	facts["distribution_file_variety"] = cmp.Or(map[string]string{"amzn": "Amazon", "ol": "OracleLinux"}[id],
		map[string]string{"Suse": "SUSE"}[family], family)
}

func packageManagerFact(a answer, facts factMap) {
	manager := "unknown"
	for _, program := range []string{"/usr/bin/emerge:portage", "/usr/bin/yum:dnf", "/usr/bin/microdnf:dnf", "/usr/bin/dnf:dnf",
		"/usr/bin/dnf5:dnf5", "/usr/bin/apt-get:apt", "/usr/bin/zypper:zypper", "/usr/bin/pacman:pacman", "/sbin/apk:apk"} {
		if path, name, _ := strings.Cut(program, ":"); a.exists(path) {
			manager = name
		}
	}
	switch family := osFamily(osRelease(a)); {
	case family == "Debian":
		manager = "apt"
	case family != "RedHat":
	case a.exists("/run/ostree-booted"):
		manager = "atomic_container"
	case a.exists("dnf-is-dnf5"):
		manager = "dnf5"
	case a.exists("/usr/bin/dnf") || a.exists("/usr/bin/microdnf"):
		manager = "dnf"
	}
	facts["pkg_mgr"] = manager
}
