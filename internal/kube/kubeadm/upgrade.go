package kubeadm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// The markers of an upgrade are empty files, in a folder of their own.
const (
	// markChanging is on each host from before the cluster's first change until its kubelet has been restarted.
	markChanging = "changing"
	// markBegun is on a host from the end of its pre_upgrade hooks until the end of its post_upgrade hooks.
	markBegun = "begun"
	// markProxy is on a control-plane host until kube-proxy has its new settings.
	markProxy = "proxy"
	// markLeading is on the leader until all hosts of the run are finished. It is there for runner status, which asks no worker.
	markLeading = "leading"
)

// UpgradeSurvey is what upgrade-cluster.hcl has found.
type UpgradeSurvey struct {
	// Target is kube_version, and Configured the version in the cluster's own configuration.
	Target, Configured string
	// Hosts are the members in this run, in the inventory's order.
	Hosts []UpgradeHost
	// ControlPlanes has each host that runs one, also outside the run, and Nodes each node of the cluster.
	ControlPlanes map[string]ControlPlane `json:"control_planes"`
	Nodes         map[string]Node
}

// UpgradeHost is one member.
type UpgradeHost struct {
	Name, Node string
	Markers    []string
	// Drift names the settings that it does not run with, and Unshared those that the cluster's configuration lacks too.
	Drift, Unshared []string
	// Refusals are the changes of settings that no running cluster can take.
	Refusals []string
	// Target is its own kube_version, and Kubelet the version that is installed there.
	Target, Kubelet string
}

// Upgrade is what is to be done.
type Upgrade struct {
	// Refusals say why nothing may be.
	Refusals []string
	// Steps tell people the plan, host by host.
	Steps []string
	// Changing lists the hosts that are drained and upgraded, and Unfinished those, and any that only lack their last steps.
	Changing, Unfinished []string
	// Leader changes what belongs to the whole cluster. It is empty if no control-plane host is in the run.
	Leader string
	// Proxy says that kube-proxy gets new settings, and Resumed that an earlier run has begun.
	Proxy, Resumed bool
	// OtherWorkers lists the workers' nodes outside the run, which may have no local balancer.
	OtherWorkers []string
}

// PlanUpgrade works out the upgrade from the cluster as it is, so a run that goes on after another needs no more than the markers.
func PlanUpgrade(s UpgradeSurvey) (u Upgrade) {
	target, err := release(s.Target)
	if err != nil {
		return Upgrade{Refusals: []string{err.Error()}}
	}
	var workerSteps []string
	for _, h := range s.Hosts {
		work := strings.Join(u.addHost(s, h, target), "; ")
		if work == "" {
			continue
		}
		u.Unfinished = append(u.Unfinished, h.Name)
		if _, isControlPlane := s.ControlPlanes[h.Name]; isControlPlane {
			u.Steps = append(u.Steps, "control plane "+h.Name+": "+work)
		} else {
			workerSteps = append(workerSteps, "worker "+h.Name+": "+work)
		}
	}
	u.Steps = append(u.Steps, workerSteps...)
	u.OtherWorkers = s.otherWorkers()
	u.Resumed = slices.ContainsFunc(s.Hosts, UpgradeHost.isUnfinished)
	u.Proxy = slices.ContainsFunc(s.Hosts, UpgradeHost.needsProxySettings)
	if u.Proxy {
		u.Steps = append(u.Steps, "kube-proxy: new settings")
	}
	u.Refusals = slices.Concat(s.hostRefusals(), s.skewRefusals(target), s.orderRefusals(u, target))
	if len(u.Steps) > 0 {
		u.Refusals = append(u.Refusals, s.healthRefusals()...)
	}
	slices.Sort(u.Refusals)
	u.Refusals = slices.DeleteFunc(slices.Compact(u.Refusals), func(text string) bool { return text == "" })
	return u
}

// addHost decides whether a host changes, and whether it leads. It returns what is to be done there.
func (u *Upgrade) addHost(s UpgradeSurvey, h UpgradeHost, target *semver.Version) []string {
	_, isControlPlane := s.ControlPlanes[h.Name]
	isFirstControlPlane := isControlPlane && u.Leader == ""
	if isFirstControlPlane {
		u.Leader = h.Name
	}
	reasons := s.reasons(h, target)
	switch {
	case len(reasons) > 0:
	case isFirstControlPlane && !sameRelease(s.Configured, target):
		reasons = []string{"the cluster's configuration is for " + s.Configured}
	case !isFirstControlPlane && slices.ContainsFunc(s.Hosts, UpgradeHost.needsProxyMode):
		reasons = []string{"kube-proxy's mode"} // its kernel modules are needed on each host
	case slices.Contains(h.Markers, markBegun):
		return []string{"only waiting for it, uncordoning and post_upgrade are left"}
	default:
		return nil
	}
	if isControlPlane && !slices.Contains(u.Changing, u.Leader) {
		u.Leader = h.Name
	}
	u.Changing = append(u.Changing, h.Name)
	return reasons
}

func (s UpgradeSurvey) otherWorkers() (names []string) {
	for name, node := range s.Nodes {
		inRun := slices.ContainsFunc(s.Hosts, func(h UpgradeHost) bool { return h.Node == name })
		if !inRun && !node.ControlPlane {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func (h UpgradeHost) isUnfinished() bool {
	return slices.ContainsFunc(h.Markers, func(marker string) bool { return marker != markLeading })
}

// kubeletVersion does not ask the Node of a host whose kubelet an earlier run has restarted, since that may not have reported yet.
func (s UpgradeSurvey) kubeletVersion(h UpgradeHost) string {
	wasRestarted := slices.Contains(h.Markers, markBegun) && !slices.Contains(h.Markers, markChanging)
	if wasRestarted && h.Kubelet != "" {
		return h.Kubelet
	}
	return s.Nodes[h.Node].Version
}

func (h UpgradeHost) needsProxyMode() bool {
	return slices.Contains(h.Drift, "KubeProxyConfiguration.mode")
}

func (h UpgradeHost) needsProxySettings() bool {
	return slices.Contains(h.Markers, markProxy) || slices.ContainsFunc(h.Drift, isOf("KubeProxyConfiguration"))
}

func isOf(kind string) func(string) bool {
	return func(setting string) bool { return strings.HasPrefix(setting, kind+".") }
}

// reasons says why a host is to be changed.
func (s UpgradeSurvey) reasons(h UpgradeHost, target *semver.Version) (reasons []string) {
	versions := append([]string{s.kubeletVersion(h)}, s.ControlPlanes[h.Name].kubernetesVersions()...)
	if i := slices.IndexFunc(versions, func(version string) bool { return !sameRelease(version, target) }); i >= 0 {
		reasons = append(reasons, fmt.Sprintf("%s to v%s", versions[i], target))
	}
	if len(h.Drift) > 0 {
		reasons = append(reasons, "settings: "+describeDrift(h.Drift))
	}
	if len(reasons) == 0 && slices.Contains(h.Markers, markChanging) {
		reasons = append(reasons, "an earlier run did not finish it")
	}
	return reasons
}

// describeDrift names a folder once, in place of each of its files.
func describeDrift(drift []string) string {
	names := slices.Clone(drift)
	for i, name := range drift {
		if path.IsAbs(name) && slices.ContainsFunc(drift, func(other string) bool { return other != name && path.Dir(other) == path.Dir(name) }) {
			names[i] = path.Dir(name) + "/"
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

func (c ControlPlane) kubernetesVersions() (versions []string) {
	for _, name := range []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		if version, exists := c.Versions[name]; exists {
			versions = append(versions, version)
		}
	}
	return versions
}
