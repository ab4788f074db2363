package node

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestEditingANode(t *testing.T) {
	node := func(labels, spec string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {"+labels+"}}, spec: {"+spec+"}}")
	}
	const taints = "taints: [{key: a, value: x, effect: NoSchedule}, {key: a, effect: NoExecute}]"
	for name, c := range map[string]struct {
		edit Edit
		want *kube.Object
	}{
		"labels":       {Edit{Labels: map[string]*string{"old": nil, "new": new("b")}}, node("new: b", taints)},
		"a same taint": {Edit{Taints: []Taint{{Key: "a", Value: "x", Effect: "NoSchedule"}}}, node("old: a", taints)},
		"one effect": {
			Edit{Taints: []Taint{{Key: "a", Effect: "NoSchedule", Absent: true}}}, node("old: a", "taints: [{key: a, effect: NoExecute}]"),
		},
		"every effect": {Edit{Taints: []Taint{{Key: "a", Absent: true}}, Cordon: new(true)}, node("old: a", "unschedulable: true")},
	} {
		require.Equal(t, c.want, c.edit.apply(node("old: a", taints)), name)
	}
}
