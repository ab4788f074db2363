package kubeadm

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// Candidate is a host that is about to get a kubelet: its first, or that of an upgrade.
type Candidate struct {
	// Found is the lines of the role's look-at-system.sh.
	Found []string
	IsNew bool `json:"is_new"`
	// PreparesSystem is kube_prepare_system. Without it, the packages and the kubelet's unit are somebody else's.
	PreparesSystem bool   `json:"prepares_system"`
	BinDir         string `json:"bin_dir"`
	// Version is that of the new kubelet.
	Version        string
	ClusterVersion string `json:"cluster_version"`

	Family, Distribution string
	Packages             []string
	IgnoredHostChecks    []string `json:"ignored_host_checks"`
	NetworkPlugin        string   `json:"network_plugin"`
	CanGetCNIPlugins     bool     `json:"can_get_cni_plugins"`

	IgnoredPreflightErrors []string `json:"ignored_preflight_errors"`
	FailCgroupV1           bool     `json:"fail_cgroup_v1"`
	SwapBehavior           string   `json:"swap_behavior"`
}

// cgroupV1Ends is the minor version from which kubeadm and the kubelet refuse cgroup v1, unless both are told not to.
const cgroupV1Ends = 35

// Unfit says why the host could not be a working node.
func (c Candidate) Unfit() ([]string, error) {
	version, err := release(c.Version)
	if err != nil {
		return nil, err
	}
	var reasons []string
	if c.IsNew && c.PreparesSystem {
		reasons = c.unfitSystem()
	}
	if files := c.dropInsOfOtherKubelets(); c.PreparesSystem && len(files) > 0 {
		reasons = append(reasons, fmt.Sprintf("%s would start another kubelet than %s/kubelet. "+
			"Remove that file or its package, or set bin_dir to that kubelet's folder.", strings.Join(files, " and "), c.BinDir))
	}
	if c.has("cgroup-v1") {
		reasons = append(reasons, c.unfitCgroupV1(version)...)
	}
	if !c.IsNew {
		return reasons, nil
	}
	cluster, err := release(c.ClusterVersion)
	if err == nil && version.Minor() > cluster.Minor() {
		reasons = append(reasons, fmt.Sprintf("The cluster runs %s, and a kubelet of %s must not be newer. "+
			"Run upgrade-cluster.hcl first, or join with the cluster's kube_version.", c.ClusterVersion, c.Version))
	}
	return reasons, err
}

func (c Candidate) has(finding string) bool { return slices.Contains(c.Found, finding) }

func (c Candidate) unfitSystem() (reasons []string) {
	packagesContainerd := c.Family != "RedHat" || c.Distribution == "Fedora"
	if !packagesContainerd && slices.Contains(c.Packages, "containerd") && !c.has("containerd") {
		reasons = append(reasons, c.Distribution+" has no package named containerd. "+
			"Install containerd first, or add a repository and name its package in kube_packages.")
	}
	if c.has("firewalld") && !slices.Contains(c.IgnoredHostChecks, "firewalld") {
		reasons = append(reasons, "firewalld is running, and would block the cluster's traffic. "+
			"Turn it off, or open the ports and add firewalld to kube_ignore_host_checks.")
	}
	if c.has("selinux") && !slices.Contains(c.IgnoredHostChecks, "selinux") {
		reasons = append(reasons, "SELinux is enforcing, and runner sets up no policy. "+
			"Make it permissive, or set it up and add selinux to kube_ignore_host_checks.")
	}
	if c.NetworkPlugin == "flannel" && !c.has("cni-plugins") && !c.CanGetCNIPlugins {
		reasons = append(reasons, "flannel needs the CNI plug-ins. "+
			"Put their archive in kube_binaries_dir as cni-plugins.tgz, or set cni_download_url.")
	}
	return reasons
}

// dropInsOfOtherKubelets reads lines of the form "drop-in FILE", each followed by that file's lines "ExecStart=...".
// They come in systemd's order of folders, in which a file hides those of its name in the later ones.
func (c Candidate) dropInsOfOtherKubelets() (files []string) {
	seen := map[string]bool{}
	current := ""
	for _, line := range c.Found {
		if file, isDropIn := strings.CutPrefix(line, "drop-in "); isDropIn {
			current = file
			if seen[path.Base(file)] {
				current = ""
			}
			seen[path.Base(file)] = true
			continue
		}
		command, isStart := strings.CutPrefix(line, "ExecStart=")
		startsAnother := isStart && command != "" && !strings.Contains(command, path.Join(c.BinDir, "kubelet"))
		if startsAnother && current != "" {
			files = append(files, current)
		}
	}
	return slices.Compact(files)
}

func (c Candidate) unfitCgroupV1(version *semver.Version) (reasons []string) {
	skipsCheck := slices.ContainsFunc(c.IgnoredPreflightErrors, func(name string) bool {
		return strings.EqualFold(name, "all") || strings.EqualFold(name, "SystemVerification")
	})
	if version.Minor() >= cgroupV1Ends && (c.FailCgroupV1 || !skipsCheck) {
		reasons = append(reasons, fmt.Sprintf("Kubernetes %s refuses cgroup v1. Boot with cgroup v2, or set failCgroupV1: false "+
			"in kubelet_config_extra_args and add SystemVerification to kubeadm_ignore_preflight_errors.", c.Version))
	}
	if c.SwapBehavior == "LimitedSwap" {
		reasons = append(reasons, "With LimitedSwap, a kubelet does not start on cgroup v1. "+
			"Set kubelet_swap_behavior: NoSwap, or boot with cgroup v2.")
	}
	return reasons
}
