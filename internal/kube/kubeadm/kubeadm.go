// Package kubeadm makes the decisions of the kubeadm role: from the files that each host has, which hosts are members,
// which one founds a new cluster, which join, and what would make going on harmful. It touches nothing.
package kubeadm

import (
	"fmt"
	"slices"
	"strings"
)

// Survey is what the role has found on the hosts.
type Survey struct {
	// ControlPlanes is the group kube_control_plane, in its order.
	ControlPlanes []string
	// Hosts has each host that answered: those of the run, and the control-plane hosts outside it.
	Hosts map[string]Host
}

// Host is one host's answer.
type Host struct {
	InRun bool
	// Files names what is in its configuration folder, its folder of static pods and its folder of markers, which is MarkerDir.
	Files     []string
	MarkerDir string
	// IsEndpoint says that a new cluster's endpoint is this host's own address.
	IsEndpoint bool
	// LacksAddress says that neither the inventory nor a default route gives an address for its API server.
	LacksAddress bool
}

// A marker is an empty file that says how far a host has got on its way in or out. A finished host has none.
func markerNames() []string {
	return []string{"init", "join", "founder", "installer", "prepared", "joined", "pre_guest", "leaving", "reset"}
}

func (h Host) has(file string) bool { return slices.Contains(h.Files, file) }
func (h Host) isMember() bool       { return h.has("kubelet.conf") }

func (h Host) markers() []string {
	return slices.DeleteFunc(markerNames(), func(marker string) bool { return !h.has(marker) })
}

// isRunning is true for a member that is not halfway in or out.
func (h Host) isRunning() bool {
	return h.isMember() && !h.has("reset") && (h.has("joined") || !h.has("init") && !h.has("join"))
}

// Cluster is the decision for all hosts.
type Cluster struct {
	// Running lists the control-plane hosts that work. OwnEtcd says that kubeadm runs etcd on them.
	Running []string
	OwnEtcd bool
	// Silent lists the control-plane hosts that did not answer.
	Silent []string
	// ControlHost makes the tokens: the first that runs or, in a new cluster, its founder.
	ControlHost string
	// Hosts has those of the run.
	Hosts map[string]Decision
}

// Decision is what is to happen to one host.
type Decision struct {
	Member  bool
	Markers []string
	// Kind is "init" for the hosts of a new cluster, "join" for those added later, and "" for a finished member.
	Kind string
	// Founds marks the one host that runs kubeadm init.
	Founds bool
	// Installs marks the host from which a new cluster gets its network and add-ons: the first of the control plane.
	Installs bool
	// Refusals says why the role must not go on with this host.
	Refusals []string
}

// Decide works out what is to happen.
func Decide(s Survey) Cluster {
	c := Cluster{Hosts: map[string]Decision{}, Silent: s.silent()}
	for _, name := range s.ControlPlanes {
		if host := s.Hosts[name]; host.isRunning() {
			c.Running = append(c.Running, name)
			c.OwnEtcd = c.OwnEtcd || host.has("etcd.yaml")
		}
	}
	founder, againstFounding := s.founder(), ""
	if len(c.Running) > 0 {
		c.ControlHost = c.Running[0]
	} else {
		c.ControlHost, againstFounding = founder, s.againstFounding(founder)
	}
	for name, host := range s.Hosts {
		if !host.InRun {
			continue
		}
		d := Decision{Member: host.isMember(), Markers: host.markers(), Kind: c.kind(host)}
		d.Founds = host.has("founder") || len(c.Running) == 0 && name == founder
		isFirst := slices.Index(s.ControlPlanes, name) == 0
		wasChosen := host.has("installer") || host.has("founder")
		d.Installs = isFirst && d.Kind == "init" && (len(c.Running) == 0 || wasChosen)
		d.Refusals = c.refusals(name, host, slices.Contains(s.ControlPlanes, name), againstFounding)
		c.Hosts[name] = d
	}
	return c
}

func (s Survey) silent() []string {
	return slices.DeleteFunc(slices.Clone(s.ControlPlanes), func(name string) bool {
		_, answered := s.Hosts[name]
		return answered
	})
}

// founder is the host that has begun to found the cluster. If none has, it is the endpoint, which kubeadm init has to reach,
// or else the first control-plane host.
func (s Survey) founder() string {
	if len(s.ControlPlanes) == 0 {
		return ""
	}
	begun := slices.IndexFunc(s.ControlPlanes, func(name string) bool { return s.Hosts[name].has("founder") })
	if begun >= 0 {
		return s.ControlPlanes[begun]
	}
	endpoint := slices.IndexFunc(s.ControlPlanes, func(name string) bool { return s.Hosts[name].IsEndpoint })
	return s.ControlPlanes[max(endpoint, 0)]
}

// againstFounding says why no new cluster may be started, although none is seen to run.
func (s Survey) againstFounding(founder string) string {
	if founder == "" {
		return "There is no host in kube_control_plane."
	}
	if silent := s.silent(); len(silent) > 0 {
		return strings.Join(silent, ", ") + " did not answer and may hold the cluster, so no new one is started."
	}
	for _, host := range s.Hosts {
		if host.InRun && host.isMember() && len(host.markers()) == 0 {
			return "Some hosts are members of a cluster, but no host in kube_control_plane is. " +
				"List that cluster's control plane there, or reset them."
		}
	}
	if !s.Hosts[founder].InRun {
		return fmt.Sprintf("There is no cluster yet, and %s, which would start it, is not in this run.", founder)
	}
	if s.Hosts[founder].LacksAddress {
		return noAddress(founder)
	}
	if first := s.ControlPlanes[0]; !s.Hosts[first].InRun {
		return fmt.Sprintf("There is no cluster yet, and %s, which would give it its network, is not in this run.", first)
	}
	return ""
}

// kind keeps to what an earlier run has begun, so that the host's hooks stay the same when it goes on.
func (c Cluster) kind(host Host) string {
	switch {
	case host.has("init"):
		return "init"
	case host.has("join"):
		return "join"
	case host.isMember():
		return ""
	case len(c.Running) == 0:
		return "init"
	}
	return "join"
}

func (c Cluster) refusals(name string, host Host, isControlPlane bool, againstFounding string) (refusals []string) {
	if host.has("leaving") {
		refusals = append(refusals, "This host is halfway out of the cluster. Finish that with remove-node.hcl.")
	}
	if c.kind(host) != "" && host.isMember() && !host.has("joined") {
		refusals = append(refusals, fmt.Sprintf("kubeadm was cut off on this host. To start it over, run reset.hcl with -l %s. "+
			"If you finished it by hand, create %s/joined.", name, host.MarkerDir))
	}
	if againstFounding != "" {
		refusals = append(refusals, againstFounding)
	} else if host.LacksAddress {
		refusals = append(refusals, noAddress(name))
	}
	if len(c.Running) > 0 && isControlPlane && !host.isMember() && !c.OwnEtcd {
		refusals = append(refusals, "This cluster's etcd is not kubeadm's own, so a control-plane host cannot be joined from here.")
	}
	return refusals
}

func noAddress(name string) string {
	return name + " has no default route, so its address is not known. Set its variable ip, or ip6 in a cluster without IPv4."
}
