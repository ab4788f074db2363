package apply

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestOrderOfWritesAndDeletions(t *testing.T) {
	namespace, account := kube.NamespaceRef("a"), kube.Ref{APIVersion: "v1", Kind: "ServiceAccount"}
	operator, custom := kube.Ref{APIVersion: "apps/v1", Kind: "Deployment"}, kube.Ref{APIVersion: "a.example/v1", Kind: "Widget"}
	webhook := kube.Ref{APIVersion: "admissionregistration.k8s.io/v1", Kind: "ValidatingWebhookConfiguration"}
	require.IsIncreasing(t, []int{stage(namespace), stage(account), stage(operator), stage(webhook)})
	require.Less(t, stage(kube.CRDRef("a")), stage(custom))
	require.IsIncreasing(t, []int{deletionStage(custom), deletionStage(webhook), deletionStage(operator), deletionStage(account)})
}

func TestTrigger(t *testing.T) {
	withSync := func(flag string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: a/v1, kind: A, metadata: {name: a, annotations: {runner.io/trigger: spec.sync}}, "+
			"spec: {sync: "+flag+"}}")
	}
	for name, c := range map[string]struct {
		live                    *kube.Object
		action, neighbour, want kube.Action
		sent                    bool
	}{
		"new":                    {nil, kube.Created, kube.Created, kube.Created, false},
		"cleared, and no change": {withSync("false"), kube.Unchanged, kube.Unchanged, kube.Unchanged, false},
		"pending, and no change": {withSync("true"), kube.Unchanged, kube.Unchanged, kube.Unchanged, true},
		"edited":                 {withSync("false"), kube.Configured, kube.Unchanged, kube.Configured, true},
		"a neighbour is new":     {withSync("false"), kube.Unchanged, kube.Created, kube.Configured, true},
		"pending, and neighbour": {withSync("true"), kube.Unchanged, kube.Configured, kube.Unchanged, true},
	} {
		t.Run(name, func(t *testing.T) {
			change := &objectChange{Change: kube.Change{Action: c.action, Live: c.live, After: c.live}, desired: withSync("false")}
			before := c.live.DeepCopy()
			require.NoError(t, directive.FollowLive(change.desired, c.live))
			fireTriggers([]*objectChange{change, {Change: kube.Change{Action: c.neighbour}}})
			require.Equal(t, c.want, change.Action)
			require.Equal(t, c.sent, kube.At(change.desired.Object, "spec", "sync"))
			require.Equal(t, before, c.live, "the diff needs the live object as it was")
		})
	}
}
