package kubeadm

import (
	"fmt"
	"time"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// Node is what the cluster says of one.
type Node struct {
	Name         string `json:"name"`
	Version      string `json:"version"`
	ControlPlane bool   `json:"control_plane"`
	Ready        bool   `json:"ready"`
	Cordoned     bool   `json:"cordoned"`
	// Reported is when the kubelet last said whether it is ready, by its host's clock.
	Reported time.Time `json:"-"`
}

// NodeOf reads a Node object.
func NodeOf(object value.Value) Node {
	metadata, status := object.Field("metadata"), object.Field("status")
	_, isControlPlane := metadata.Field("labels").Lookup("node-role.kubernetes.io/control-plane")
	node := Node{
		Name: metadata.Field("name").AsString(), Version: status.Field("nodeInfo").Field("kubeletVersion").AsString(),
		ControlPlane: isControlPlane, Cordoned: object.Field("spec").Field("unschedulable").IsTrue(),
	}
	for _, condition := range status.Field("conditions").Items() {
		if condition.Field("type").AsString() == "Ready" {
			node.Ready = condition.Field("status").AsString() == "True"
			node.Reported, _ = time.Parse(time.RFC3339, condition.Field("lastHeartbeatTime").AsString())
		}
	}
	return node
}

// ReadyNodes returns the names of those Node objects that are ready.
func ReadyNodes(objects []value.Value) (names []string) {
	for _, object := range objects {
		if node := NodeOf(object); node.Ready {
			names = append(names, node.Name)
		}
	}
	return names
}

// ReadyFunction is ReadyNodes as the role calls it: kubeadm_ready_nodes(nodes).
func ReadyFunction() value.Func {
	return funcs.Define("nodes", func(a funcs.Args) (value.Value, error) { return value.Strings(ReadyNodes(a.List("nodes"))), nil })
}

// CheckBack says why a kubelet of a version, which was started at some time by its host's clock, is not yet known to work.
func (n Node) CheckBack(version string, started time.Time) error {
	target, err := release(version)
	switch {
	case err != nil:
		return err
	case n.Reported.Before(started):
		return fmt.Errorf("the kubelet of %s has not reported since it was restarted", n.Name)
	case !sameRelease(n.Version, target):
		return fmt.Errorf("the kubelet of %s reports %s, not %s", n.Name, n.Version, version)
	case !n.Ready:
		return fmt.Errorf("the node %s is not ready", n.Name)
	}
	return nil
}
