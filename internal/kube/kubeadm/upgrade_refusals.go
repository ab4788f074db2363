package kubeadm

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
)

func (s UpgradeSurvey) hostRefusals() (refusals []string) {
	for _, h := range s.Hosts {
		refusals = append(refusals, h.Refusals...)
		if _, exists := s.Nodes[h.Node]; !exists {
			refusals = append(refusals, fmt.Sprintf("The cluster has no node %s. A host's name in the inventory must be its node's.", h.Node))
		}
		if h.Target != s.Target {
			refusals = append(refusals, fmt.Sprintf("kube_version is %s for %s, and %s for others. Set it for all.", h.Target, h.Name, s.Target))
		}
	}
	return refusals
}

// skewRefusals also judges the nodes outside the run, since they have to work with the new control plane.
func (s UpgradeSurvey) skewRefusals(target *semver.Version) (refusals []string) {
	for name, controlPlane := range s.ControlPlanes {
		for _, version := range controlPlane.kubernetesVersions() {
			refusals = append(refusals, checkSkew("The control plane of "+name, version, target, 1))
		}
	}
	for name, node := range s.Nodes {
		refusals = append(refusals, checkSkew("The kubelet of "+name, node.Version, target, kubeletSkew))
	}
	return refusals
}

// orderRefusals keeps workers from going ahead of a control plane that the run leaves out.
func (s UpgradeSurvey) orderRefusals(u Upgrade, target *semver.Version) (refusals []string) {
	for _, h := range s.Hosts {
		if _, isControlPlane := s.ControlPlanes[h.Name]; isControlPlane || !slices.Contains(u.Changing, h.Name) {
			continue
		}
		for name, controlPlane := range s.ControlPlanes {
			if version := controlPlane.Versions["kube-apiserver"]; !sameRelease(version, target) && !slices.Contains(u.Changing, name) {
				refusals = append(refusals, fmt.Sprintf("%s runs %s and is not in this run. The control plane goes before the workers.", name, version))
			}
		}
		if u.Leader == "" && slices.ContainsFunc(h.Unshared, isOf("KubeletConfiguration")) {
			refusals = append(refusals, "The kubelets' new settings reach workers through the cluster. Add a control-plane host to -l.")
		}
	}
	return refusals
}

// healthRefusals spares a host that an earlier run has begun with, since this run may be what mends it.
func (s UpgradeSurvey) healthRefusals() (refusals []string) {
	for _, controlPlane := range s.ControlPlanes {
		for _, problem := range controlPlane.Problems {
			refusals = append(refusals, "The cluster is not healthy: "+problem+".")
		}
	}
	for name, node := range s.Nodes {
		i := slices.IndexFunc(s.Hosts, func(h UpgradeHost) bool { return h.Node == name })
		switch {
		case node.Ready, i >= 0 && slices.Contains(s.Hosts[i].Markers, markBegun):
		case node.ControlPlane:
			refusals = append(refusals, fmt.Sprintf("The control-plane node %s is not ready. Mend it, or remove it.", name))
		case i >= 0:
			refusals = append(refusals, fmt.Sprintf("The node %s is not ready. Mend it, or leave it out with -l.", name))
		}
	}
	return refusals
}
