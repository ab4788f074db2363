package apply

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
)

func TestWhatMayBeInTheWay(t *testing.T) {
	const (
		forbidden, invalid  = metav1.CauseTypeForbidden, metav1.CauseTypeFieldValueInvalid
		ours, theirs, third = "{name: http, port: 9}", "{name: http, port: 8}", "{name: other, port: 7}"
	)
	for name, c := range map[string]struct {
		merged, manifest string
		cause            metav1.StatusCause
		want             []string
	}{
		"a default": {
			"strategy: {type: Recreate, rolling: {surge: 1}}", "strategy: {type: Recreate}",
			metav1.StatusCause{Type: forbidden, Field: "spec.strategy.rolling"}, []string{"strategy: {type: Recreate}"},
		},
		"the cause names our field": {
			"ports: [{name: a, port: 1, protocol: UDP}]", "ports: [{name: a, port: 1}]",
			metav1.StatusCause{Type: forbidden, Field: "spec.ports[0].port"}, []string{"ports: [{name: a, port: 1}]"},
		},
		"items under other keys": {
			"ports: [" + theirs + "," + ours + "," + third + "]", "ports: [" + ours + "]",
			metav1.StatusCause{Type: metav1.CauseTypeFieldValueDuplicate, Field: "spec.ports[1].name"},
			[]string{"ports: [" + ours + "," + third + "]", "ports: [" + theirs + "," + ours + "]", "ports: [" + ours + "]"},
		},
		"a wrong value": {
			"size: 9, limits: {size: 1}", "size: 9", metav1.StatusCause{Type: invalid, Field: "spec.size", Message: "above the limit"}, nil,
		},
		"all of it is another's": {
			"size: 1, strategy: {type: a, rolling: {}}", "size: 1", metav1.StatusCause{Type: forbidden, Field: "spec.strategy.rolling"}, nil,
		},
		"a path that leads nowhere": {"size: 1", "size: 1", metav1.StatusCause{Type: forbidden, Field: "spec.ports[3][x].a"}, nil},
	} {
		var want []*kube.Object
		for _, spec := range c.want {
			want = append(want, widget(t, "", spec))
		}
		require.Equal(t, want, withoutSuspects(widget(t, "", c.merged), widget(t, "", c.manifest), c.cause), name)
	}
}

func TestAnApplyRemovesWhatWasTransferred(t *testing.T) {
	live := updatedBy(t, nil, "helm", widget(t, "", "size: 1, host: a, ports: [{port: 8}]"))
	live = updatedBy(t, live, "autoscaler", widget(t, "", "size: 5"))
	manifest := widget(t, "", "ports: [{port: 9}]")
	for want, moved := range map[string]transfer{
		"size: 5, host: a, ports: [{port: 8}, {port: 9}]": {},
		"size: 5, ports: [{port: 9}]":                     {managers: installers(live)},
	} {
		change := &objectChange{Change: kube.Change{Ref: kube.RefOf(live), Live: live}, desired: manifest, manager: "runner", transfer: moved}
		after, err := applyLocally(widgets(t).mergeType(), change)
		require.NoError(t, err)
		require.Equal(t, widget(t, "", want), kube.UserFields(after))
	}
}
