package host

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/text/fnmatch"
	"github.com/runner/runner/internal/value"
)

// factMap is facts, or the fields of one, on their way to a value.
type factMap = map[string]any

// factTopic is facts that are gathered together.
type factTopic struct {
	// subset is its name in gather_subset, and part the piece of facts.sh that it reads.
	subset, part string
	names        []string
	read         func(answer, factMap)
}

func (t *factTopic) staysOnceRead() bool {
	return t.subset == "date_time" || t.subset == "user" || t.subset == "env"
}

const minimalSubsets = "apparmor caps cmdline date_time distribution dns env fips local lsb pkg_mgr platform python selinux " +
	"service_mgr ssh_pub_keys user"

// factTopics ends with the network, which has the names that no other topic has.
var factTopics = sync.OnceValue(func() []*factTopic {
	topic := func(subset, part string, read func(answer, factMap), names string) *factTopic {
		return &factTopic{subset, part, strings.Fields(names), read}
	}
	return []*factTopic{
		topic("platform", basics, platformFacts, "architecture hostname kernel kernel_version machine machine_id nodename system"),
		topic("platform", "fqdn", fqdnFacts, "domain fqdn"),
		topic("platform", "programs", userspaceFacts, "userspace_architecture userspace_bits"),
		topic("platform", "python", pythonVersionFact, "python_version"),
		topic("distribution", basics, distributionFacts,
			"distribution distribution_file_variety distribution_major_version distribution_minor_version distribution_release "+
				"distribution_version os_family"),
		topic("pkg_mgr", basics, packageManagerFact, "pkg_mgr"),
		topic("service_mgr", basics, serviceManagerFact, "service_mgr"),
		topic("user", basics, userFacts,
			"effective_group_id effective_user_id real_group_id real_user_id user_dir user_gecos user_gid user_id user_shell user_uid"),
		topic("env", basics, environmentFact, "env"),
		topic("dns", basics, dnsFact, "dns"),
		topic("cmdline", basics, kernelArgumentFacts, "cmdline proc_cmdline"),
		topic("selinux", basics, selinuxFacts, "selinux selinux_python_present"),
		topic("apparmor", basics, apparmorFact, "apparmor"),
		topic("fips", basics, fipsFact, "fips"),
		topic("ssh_pub_keys", basics, hostKeyFacts, hostKeyNames()),
		topic("loadavg", basics, loadFact, "loadavg"),
		topic("date_time", "date", dateFact, "date_time"),
		topic("lsb", "lsb", lsbFact, "lsb"),
		topic("python", "python", pythonFact, "python"),
		topic("local", "local", localFact, "local ansible_local"),
		topic("systemd", "programs", systemdFact, "systemd"),
		topic("chroot", "programs", chrootFact, "is_chroot"),
		topic("hardware", basics, memoryFacts, "memfree_mb memory_mb memtotal_mb swapfree_mb swaptotal_mb uptime_seconds"),
		topic("hardware", "processor", processorFacts,
			"flags processor processor_cores processor_count processor_nproc processor_threads_per_core processor_vcpus"),
		topic("hardware", "machine", firmwareFacts, firmwareNames+" form_factor system_vendor"),
		topic("hardware", "mounts", mountsFact, "mounts"),
		topic("hardware", "devices", deviceFacts, "device_links devices"),
		topic("hardware", "lvm", lvmFact, "lvm"),
		topic("virtual", "machine", virtualizationFacts,
			"virtualization_role virtualization_tech_guest virtualization_tech_host virtualization_type"),
		topic("network", "network", networkFacts,
			"all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 interfaces locally_reachable_ips"),
	}
})

var topicByName = sync.OnceValue(func() map[string]*factTopic {
	byName := map[string]*factTopic{}
	for _, topic := range factTopics() {
		for _, name := range topic.names {
			byName[name] = topic
		}
	}
	return byName
})

func topicOf(name string) *factTopic {
	if topic := topicByName()[name]; topic != nil {
		return topic
	}
	return factTopics()[len(factTopics())-1]
}

// FactNames lists the facts that a host may have, besides its network interfaces.
func FactNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(topicByName())), func(name string) bool { return name == "ansible_local" })
}

var (
	interfaceName = regexp.MustCompile(`^(lo|[lw]an|mgmt|(br|veth|cali|lxc|cilium|vxlan|enx|wlx|ovs|nodelocal)\w+|[a-z_]{2,12}\d\w*)$`)
	// Of Ansible's other variables, these may have a digit.
	notAnInterface = regexp.MustCompile(`^(ssh|aws|winrm|psrp|python|ipv|default|all)`)
)

// IsFact reports whether ansible_NAME is a fact, or may be one because it is named like a network interface.
func IsFact(name string) bool {
	const longestInterface = 15
	return topicByName()[name] != nil || len(name) <= longestInterface && interfaceName.MatchString(name) &&
		!notAnInterface.MatchString(name)
}

// subsetsNamed returns the subsets that a word of gather_subset stands for: itself, or that of a fact of its name.
func subsetsNamed(word string) (subsets []string, err error) {
	known := slices.Concat([]string{"all", "min", "facter", "ohai", "iscsi", "nvme", "fibre_channel_wwn"}, strings.Fields(minimalSubsets))
	for _, topic := range factTopics() {
		known = append(known, topic.subset)
		if word == "all" || slices.Contains(topic.names, word) {
			subsets = append(subsets, topic.subset)
		}
	}
	switch {
	case word == "min":
		return strings.Fields(minimalSubsets), nil
	case word == "ssh_host_pub_keys":
		return []string{"ssh_pub_keys"}, nil
	case subsets == nil && !slices.Contains(known, word):
		return nil, fmt.Errorf("there is no subset %q. %s", word, strings.TrimSuffix(source.SuggestOrList(word, known), "."))
	}
	return append(subsets, word), nil
}

// Subsets reads gather_subset. The minimal ones are there unless they are excluded by name, and what is asked for by name always is.
func Subsets(words []string) (map[string]bool, error) {
	var included, excluded, named []string
	for _, word := range append([]string{"min"}, words...) {
		name, exclude := strings.CutPrefix(strings.TrimSpace(word), "!")
		subsets, err := subsetsNamed(name)
		switch {
		case exclude && name == "all":
			excluded = append(excluded, slices.DeleteFunc(subsets, isMinimal)...)
		case exclude:
			excluded = append(excluded, subsets...)
		case err != nil:
			return nil, err
		case name == "all" || name == "min":
			included = append(included, subsets...)
		default:
			named = append(named, subsets...)
		}
	}
	included = slices.DeleteFunc(included, func(subset string) bool { return slices.Contains(excluded, subset) })
	return withDependencies(slices.Concat(included, named)), nil
}

func isMinimal(subset string) bool { return slices.Contains(strings.Fields(minimalSubsets), subset) }

// withDependencies adds the subsets that Ansible gathers for the sake of others.
func withDependencies(subsets []string) map[string]bool {
	chosen := map[string]bool{}
	for _, subset := range subsets {
		chosen[subset] = true
	}
	if chosen["hardware"] || chosen["network"] || chosen["service_mgr"] {
		chosen["platform"] = true
	}
	if chosen["network"] || chosen["service_mgr"] || chosen["pkg_mgr"] {
		chosen["distribution"] = true
	}
	return chosen
}

// Select gathers for setup: the facts of some subsets whose names match a filter, if there is one. The names start with "ansible_".
func (f *Facts) Select(ask Ask, subsets map[string]bool, filters []string) (map[string]value.Value, error) {
	matches := func(name string) bool {
		return len(filters) == 0 || slices.ContainsFunc(filters, func(filter string) bool {
			return filter == "" || fnmatch.Match(filter, "ansible_"+name) || fnmatch.Match(filter, name)
		})
	}
	mayBeInterface := slices.ContainsFunc(filters,
		func(filter string) bool { return topicByName()[strings.TrimPrefix(filter, "ansible_")] == nil })
	facts, err := f.gather(ask, func(topic *factTopic) bool {
		return subsets[topic.subset] && (slices.ContainsFunc(topic.names, matches) || topic.subset == "network" && mayBeInterface)
	})
	selected := map[string]value.Value{}
	for name, fact := range facts {
		if matches(name) && name != "ansible_local" {
			selected["ansible_"+name] = fact
		}
	}
	return selected, err
}
