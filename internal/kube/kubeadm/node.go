package kubeadm

import (
	"slices"

	"github.com/runner/runner/internal/value"
)

// Node is what the cluster says of one.
type Node struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	ControlPlane bool   `json:"control_plane"`
	Ready        bool   `json:"ready"`
	Cordoned     bool   `json:"cordoned"`
}

// NodeOf reads a Node object.
func NodeOf(object value.Value) Node {
	metadata, status := object.Field("metadata"), object.Field("status")
	_, isControlPlane := metadata.Field("labels").Lookup("node-role.kubernetes.io/control-plane")
	return Node{
		Name: metadata.Field("name").AsString(), Version: status.Field("nodeInfo").Field("kubeletVersion").AsString(),
		ControlPlane: isControlPlane, Cordoned: object.Field("spec").Field("unschedulable").IsTrue(),
		Ready: slices.ContainsFunc(status.Field("conditions").Items(), func(condition value.Value) bool {
			return condition.Field("type").AsString() == "Ready" && condition.Field("status").AsString() == "True"
		}),
	}
}
