package kubeadm

import (
	"fmt"
	"path"
	"regexp"
	"slices"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

var (
	cniFolder = regexp.MustCompile(`/cni/net\.d/?$`)
	// Podman and containerd's packages bring a bridge of their own, which is no pod network.
	notAPodNetwork = regexp.MustCompile(`podman|loopback|nerdctl`)
)

// NetworkSurvey is where a pod network leaves its traces.
type NetworkSurvey struct {
	// Recorded is the network that runner has installed, if any.
	Recorded string
	// DaemonSets and Nodes are all of the cluster's, and Operators the Deployments of Calico's operator.
	DaemonSets, Nodes, Operators []value.Value
	// Files are the paths of one host's CNI configuration.
	Files []string
}

// NetworkFunction is NetworkSurvey.Signs as the role calls it: kubeadm_network_signs(recorded, daemon_sets, nodes, operators, files).
func NetworkFunction() value.Func {
	return funcs.Define("recorded daemon_sets nodes operators files", func(a funcs.Args) (value.Value, error) {
		survey := NetworkSurvey{
			Recorded: a.Text("recorded"), DaemonSets: a.List("daemon_sets"), Nodes: a.List("nodes"), Operators: a.List("operators"),
		}
		for _, file := range a.List("files") {
			survey.Files = append(survey.Files, file.Text())
		}
		return value.Strings(survey.Signs()), nil
	})
}

// Signs names all that shows that the cluster has a pod network, the surest first.
func (s NetworkSurvey) Signs() (signs []string) {
	if s.Recorded != "" {
		signs = append(signs, s.Recorded)
	}
	for _, set := range s.DaemonSets {
		if isNetworkAgent(set) {
			metadata := set.Field("metadata")
			signs = append(signs, fmt.Sprintf("the DaemonSet %s/%s", metadata.Field("namespace").Text(), metadata.Field("name").Text()))
		}
	}
	if len(s.Operators) > 0 {
		signs = append(signs, "Calico's operator")
	}
	for _, file := range s.Files {
		if !notAPodNetwork.MatchString(path.Base(file)) {
			signs = append(signs, file)
		}
	}
	// Any file makes a node ready, so readiness says something only where there is none.
	if len(s.Files) == 0 {
		for _, name := range ReadyNodes(s.Nodes) {
			signs = append(signs, "the node "+name+" is ready")
		}
	}
	return signs
}

func isNetworkAgent(daemonSet value.Value) bool {
	if daemonSet.Field("metadata").Field("name").Text() == "calico-node" {
		return true
	}
	volumes := daemonSet.Field("spec").Field("template").Field("spec").Field("volumes").Items()
	return slices.ContainsFunc(volumes, func(volume value.Value) bool {
		return cniFolder.MatchString(volume.Field("hostPath").Field("path").AsString())
	})
}
