package status

import (
	"fmt"
	"slices"
	"strings"
)

func (s *Status) addNotes() {
	for _, node := range s.Nodes {
		if node.Cordoned {
			s.Notes = append(s.Notes, fmt.Sprintf("the node %s is cordoned", node.Name))
		}
	}
	if versions := s.versions(); len(s.ControlPlane) > 0 && len(versions) > 1 {
		s.Notes = append(s.Notes, "the hosts run "+strings.Join(versions, " and ")+". upgrade-cluster.hcl brings them to one version")
	}
	for _, host := range s.ControlPlane {
		if host.isEndpoint && len(s.Etcd) > 1 {
			s.Notes = append(s.Notes, fmt.Sprintf("the endpoint rests on %s: without that host, admin.conf does not work and no host can join. "+
				"move-endpoint.hcl gives the cluster another", host.Host))
		}
	}
}

// versions lists those of the kubelets and the API servers, without what a distribution has added.
func (s *Status) versions() (versions []string) {
	add := func(version string) {
		if suffix := strings.IndexAny(version, "-+_"); suffix >= 0 {
			version = version[:suffix]
		}
		if version != "" {
			versions = append(versions, version)
		}
	}
	for _, node := range s.Nodes {
		add(node.Version)
	}
	for _, host := range s.ControlPlane {
		add(host.Versions["kube-apiserver"])
	}
	slices.Sort(versions)
	return slices.Compact(versions)
}
