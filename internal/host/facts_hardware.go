package host

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
)

func memoryFacts(a answer, facts factMap) {
	info := pairs(a.files["/proc/meminfo"], ":")
	mb := func(key string) int { return number(words(info[key], 1)[0]) / 1024 }
	for _, key := range []string{"MemTotal", "MemFree", "SwapTotal", "SwapFree"} {
		facts[strings.ToLower(key)+"_mb"] = mb(key)
	}
	reclaimable := mb("MemFree") + mb("Cached") + mb("Buffers")
	facts["memory_mb"] = factMap{
		"real":    factMap{"total": mb("MemTotal"), "free": mb("MemFree"), "used": mb("MemTotal") - mb("MemFree")},
		"nocache": factMap{"free": reclaimable, "used": mb("MemTotal") - reclaimable},
		"swap": factMap{"total": mb("SwapTotal"), "free": mb("SwapFree"), "used": mb("SwapTotal") - mb("SwapFree"),
			"cached": mb("SwapCached")},
	}
	seconds, _, _ := strings.Cut(a.files["/proc/uptime"], ".")
	facts["uptime_seconds"] = number(seconds)
}

// processorFacts counts each processor as a socket where the kernel names no sockets, as on ARM.
func processorFacts(a answer, facts factMap) {
	described, sockets, processors := []string{}, map[string]bool{}, 0
	for line := range strings.Lines(a.sections["cpuinfo"]) {
		key, text, _ := strings.Cut(line, ":")
		text = strings.TrimSpace(text)
		switch strings.TrimSpace(key) {
		case "physical id":
			sockets[text] = true
		case "processor":
			processors++
			fallthrough
		case "Processor", "vendor_id", "Vendor", "model name", "cpu":
			described = append(described, text)
		}
	}
	last := pairs(a.sections["cpuinfo"], ":")
	count, cores := cmp.Or(len(sockets), processors), max(1, number(last["cpu cores"]))
	threads := max(1, int(math.RoundToEven(float64(number(last["siblings"]))/float64(cores))))
	facts["processor"], facts["processor_count"], facts["processor_cores"] = described, count, cores
	facts["processor_threads_per_core"], facts["processor_vcpus"] = threads, count*cores*threads
	facts["processor_nproc"] = cmp.Or(number(a.sections["nproc"]), processors)
	if _, flags, found := strings.Cut(a.sections["flags"], ":"); found {
		facts["flags"] = strings.Fields(flags)
	}
}

const (
	firmwareFolder = "/sys/devices/virtual/dmi/id/"
	firmwareNames  = "bios_date bios_vendor bios_version board_asset_tag board_name board_serial board_vendor board_version " +
		"chassis_asset_tag chassis_serial chassis_vendor chassis_version product_name product_serial product_uuid product_version"
	// chassisTypes is in the order of SMBIOS's numbers.
	chassisTypes = "Unknown,Other,Unknown,Desktop,Low Profile Desktop,Pizza Box,Mini Tower,Tower,Portable,Laptop,Notebook,Hand Held," +
		"Docking Station,All In One,Sub Notebook,Space-saving,Lunch Box,Main Server Chassis,Expansion Chassis,Sub Chassis," +
		"Bus Expansion Chassis,Peripheral Chassis,RAID Chassis,Rack Mount Chassis,Sealed-case PC,Multi-system,CompactPCI,AdvancedTCA," +
		"Blade,Blade Enclosure,Tablet,Convertible,Detachable,IoT Gateway,Embedded PC,Mini PC,Stick PC"
)

func firmwareFacts(a answer, facts factMap) {
	for name := range strings.FieldsSeq(firmwareNames) {
		facts[name] = cmp.Or(a.files[firmwareFolder+name], "NA")
	}
	facts["system_vendor"] = cmp.Or(a.files[firmwareFolder+"sys_vendor"], "NA")
	switch chassis, types := a.files[firmwareFolder+"chassis_type"], strings.Split(chassisTypes, ","); {
	case chassis == "":
		facts["form_factor"] = "NA"
	case uint(number(chassis)) < uint(len(types)):
		facts["form_factor"] = types[number(chassis)]
	default:
		facts["form_factor"] = "unknown (" + chassis + ")"
	}
}

var dockerGroup = regexp.MustCompile(`/docker(/|-[0-9a-f]+\.scope)`)

// virtualSign says that a host is a guest of some technology, or runs such guests.
type virtualSign struct {
	seen       bool
	kind, role string
}

// virtualSigns has containers before the machines that they may run in, and guests before hosts. The first that is seen counts.
func virtualSigns(a answer) []virtualSign {
	guest := func(kind string, seen bool) virtualSign { return virtualSign{seen, kind, "guest"} }
	is := func(file string, names ...string) bool { return slices.Contains(names, a.files[firmwareFolder+file]) }
	loaded := func(module string) bool { return strings.Contains("\n"+a.sections["modules"], "\n"+module+" ") }
	groups, container, manager := a.files["/proc/1/cgroup"], a.sections["container"], a.files["/run/systemd/container"]
	openVZ, xenHost := a.exists("/proc/vz") && !a.exists("/proc/lve"), strings.Contains(a.files["/proc/xen/capabilities"], "control_d")
	return []virtualSign{
		guest("docker", dockerGroup.MatchString(groups)),
		guest("lxc", strings.Contains(groups, "/lxc/") || strings.Contains(groups, "/machine.slice/machine-lxc")),
		guest("containerd", strings.Contains(groups, "/system.slice/containerd.service")),
		guest("lxc", strings.HasPrefix(container, "container=lxc")), guest("podman", strings.HasPrefix(container, "container=podman")),
		guest("container", len(container) > len("container=")),
		{openVZ && a.exists("/proc/bc"), "openvz", "host"}, guest("openvz", openVZ && !a.exists("/proc/bc")),
		guest(manager, manager != ""), guest("docker", a.exists("/.dockerenv") || a.exists("/.dockerinit")),
		{xenHost, "xen", "host"}, guest("xen", a.exists("/proc/xen") && !xenHost),
		guest("kvm", is("product_name", "KVM", "KVM Server", "Bochs", "AHV", "CloudStack KVM Hypervisor")),
		guest("oVirt", is("sys_vendor", "oVirt")), guest("RHV", is("sys_vendor", "Red Hat") && is("product_family", "RHV")),
		guest("RHEV", is("sys_vendor", "Red Hat") && is("product_name", "RHEV Hypervisor")),
		guest("VMware", strings.HasPrefix(a.files[firmwareFolder+"product_name"], "VMware")),
		guest("openstack", is("product_name", "OpenStack Compute", "OpenStack Nova")),
		guest("xen", is("bios_vendor", "Xen")), guest("virtualbox", is("bios_vendor", "innotek GmbH")),
		guest("kvm", is("bios_vendor", "Amazon EC2", "DigitalOcean", "Hetzner", "Linode")),
		guest("kvm", is("sys_vendor", "QEMU", "Amazon EC2", "DigitalOcean", "Google", "Scaleway", "Nutanix")),
		guest("KubeVirt", is("sys_vendor", "KubeVirt")), guest("VirtualPC", is("sys_vendor", "Microsoft Corporation")),
		guest("parallels", is("sys_vendor", "Parallels Software International Inc.")),
		guest("openstack", is("sys_vendor", "OpenStack Foundation")), guest("kvm", strings.Contains(a.sections["cpu"], "QEMU Virtual CPU")),
		{loaded("kvm"), "kvm", "host"}, {loaded("vboxdrv"), "virtualbox", "host"}, guest("kvm", loaded("virtio")),
		guest("bhyve", is("product_name", "BHYVE")), {a.exists("/dev/kvm"), "kvm", "host"},
	}
}

func virtualizationFacts(a answer, facts factMap) {
	facts["virtualization_type"], facts["virtualization_role"] = "NA", "NA"
	kinds := map[string]map[string]bool{"guest": {}, "host": {}}
	for _, sign := range slices.Backward(virtualSigns(a)) {
		if sign.seen {
			facts["virtualization_type"], facts["virtualization_role"] = sign.kind, sign.role
			kinds[sign.role][sign.kind] = true
		}
	}
	for _, kind := range []string{"docker", "lxc", "podman", "openvz", "containerd", a.files["/run/systemd/container"]} {
		if kinds["guest"][kind] {
			kinds["guest"]["container"] = true
		}
	}
	for role, seen := range kinds {
		facts["virtualization_tech_"+role] = slices.Sorted(maps.Keys(seen))
	}
}
