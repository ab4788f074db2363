// Package controlplane has the modules that look after kubeadm's hosts: their settings, the control plane's health, and etcd.
// They learn of a control plane from the manifests of its static pods, and reach its servers through the host's own connection.
package controlplane

import "github.com/runner/runner/internal/module"

// Modules declares them.
func Modules() []*module.Module {
	return []*module.Module{
		infoModule(), clusterInfoModule(), driftModule(), kubeletFlagsModule(), nodeWaitModule(),
		memberModule(), backupModule(), restoreModule(), keysModule(),
	}
}

func hostArgs(own ...module.Arg) []module.Arg {
	return append(own,
		module.Path("config_dir", "kubeadm's folder on the host.").WithDefault("/etc/kubernetes"),
		module.Path("manifest_dir", "The folder of the static pods; by default manifests, in config_dir."))
}
