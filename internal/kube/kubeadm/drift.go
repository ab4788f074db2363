package kubeadm

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

const clusterKind = "ClusterConfiguration"

func components() []string { return []string{"apiServer", "controllerManager", "scheduler"} }

// Settings is what the inventory wants of one host, beside what the host and the cluster have.
// A setting's name is a file's path, or such as ClusterConfiguration.apiServer.
type Settings struct {
	// Digests has each setting that is wanted. Recorded has those that the host was last started with, and is nil if that is not known.
	Digests, Recorded map[string]string
	// Edited lists the files that are missing or have another content.
	Edited []string
	// Wanted has kubeadm's documents that concern the host, by kind, and Stored those in the cluster.
	Wanted, Stored value.Value
	// TakeOver lets flags go that the inventory never named.
	TakeOver bool
}

// Drift names the settings that the host does not run with.
func (s Settings) Drift() []string {
	drift := slices.Concat(s.Edited, s.outdated())
	slices.Sort(drift)
	return slices.Compact(drift)
}

func (s Settings) outdated() (names []string) {
	// On a host that an earlier release or another tool has set up, the cluster's own configuration has to tell.
	if s.Recorded == nil {
		return s.Unshared()
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(s.Digests)), slices.Collect(maps.Keys(s.Recorded))) {
		if s.Digests[name] != s.Recorded[name] {
			names = append(names, name)
		}
	}
	return names
}

// Unshared names the settings that the cluster's own configuration lacks. kubeadm stores its documents with defaults filled in,
// so only what the inventory sets is compared, and the lists that it leaves empty.
func (s Settings) Unshared() (names []string) {
	for name := range s.Digests {
		kind, key, _ := strings.Cut(name, ".")
		stored := s.Stored.Field(kind)
		if !stored.IsNull() && !Holds(stored.Field(key), s.Wanted.Field(kind).Field(key)) {
			names = append(names, name)
		}
	}
	for _, component := range components() {
		if s.hasOtherLists(component) {
			names = append(names, clusterKind+"."+component)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// clusters returns both ClusterConfigurations. ok is false on a worker, and if the cluster did not answer.
func (s Settings) clusters() (stored, wanted value.Value, ok bool) {
	stored, wanted = s.Stored.Field(clusterKind), s.Wanted.Field(clusterKind)
	return stored, wanted, !stored.IsNull() && !wanted.IsNull()
}

func (s Settings) hasOtherLists(component string) bool {
	stored, wanted, ok := s.clusters()
	return ok && slices.ContainsFunc([]string{"extraArgs", "extraVolumes", "certSANs"}, func(list string) bool {
		return len(stored.Field(component).Field(list).Items()) != len(wanted.Field(component).Field(list).Items())
	})
}

// Refusals say which of the differences must not be rolled out.
func (s Settings) Refusals() (refusals []string) {
	stored, wanted, ok := s.clusters()
	if !ok {
		return nil
	}
	have, want := fixedSettings(stored), fixedSettings(wanted)
	for _, name := range slices.Sorted(maps.Keys(have)) {
		if have[name] != "" && have[name] != want[name] {
			refusals = append(refusals, fmt.Sprintf("%s is %s in the cluster, and cannot become %s.", name, have[name], want[name]))
		}
	}
	lost := lostFlags(stored, wanted)
	if slices.Contains(lost, "apiServer --encryption-provider-config") {
		refusals = append(refusals, "The cluster encrypts its Secrets, and could not read them without kube_encrypt_secret_data.")
	}
	// Flags that the inventory never named, such as Kubespray's own, must not vanish in the first roll-out.
	if len(lost) > 0 && s.Recorded == nil && !s.TakeOver {
		refusals = append(refusals, fmt.Sprintf(
			"The cluster has flags that the inventory lacks: %s. Add them to it, or drop them with kube_take_over: [kubeadm].",
			strings.Join(lost, ", ")))
	}
	return refusals
}

// fixedSettings are those that no running cluster can change, by the names that people know.
func fixedSettings(cluster value.Value) map[string]string {
	networking := cluster.Field("networking")
	fixed := map[string]string{
		"kube_pods_subnet":       networking.Field("podSubnet").AsString(),
		"kube_service_addresses": networking.Field("serviceSubnet").AsString(),
		"dns_domain":             networking.Field("dnsDomain").AsString(),
		"certificatesDir":        "/etc/kubernetes/pki",
		"etcd's kind":            "local",
	}
	if dir := cluster.Field("certificatesDir"); !dir.IsNull() {
		fixed["certificatesDir"] = dir.AsString()
	}
	if !cluster.Field("etcd").Field("external").IsNull() {
		fixed["etcd's kind"] = "external"
	}
	return fixed
}

func lostFlags(stored, wanted value.Value) (lost []string) {
	for _, component := range components() {
		kept := flagNames(wanted.Field(component))
		for _, name := range flagNames(stored.Field(component)) {
			if !slices.Contains(kept, name) {
				lost = append(lost, component+" --"+name)
			}
		}
	}
	return slices.Compact(lost)
}

func flagNames(component value.Value) (names []string) {
	for _, flag := range component.Field("extraArgs").Items() {
		names = append(names, flag.Field("name").AsString())
	}
	return names
}
