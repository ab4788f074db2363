package wait

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestGoalsForAnOperatorsObjects(t *testing.T) {
	object := func(name, metadata, status string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: a/v1, kind: A, metadata: {name: "+name+", generation: 2, "+metadata+"}, "+
			"spec: {images: [old, new]}, status: {"+status+"}}")
	}
	lagging := object("a", "", "observedGeneration: 1, state: ready, ready: 3")
	up, down := object("b", "", "state: ready, ready: 2"), object("c", "", "state: starting")
	ending := object("d", "deletionTimestamp: '2026-01-01T00:00:00Z'", "state: ready")
	isReady := map[string]string{"status.state": "ready"}
	for name, c := range map[string]struct {
		goal    Goal
		objects []*kube.Object
		held    string
	}{
		"a lagging generation": {Goal{Fields: isReady}, []*kube.Object{lagging}, "its controller has not seen the latest change"},
		"ignored":              {Goal{Fields: isReady, IgnoreGeneration: true}, []*kube.Object{lagging}, ""},
		"at least":             {Goal{AtLeast: map[string]int64{"status.ready": 1, "status.updated": 0}}, []*kube.Object{up}, ""},
		"too few": {Goal{Fields: isReady, AtLeast: map[string]int64{"status.ready": 3}}, []*kube.Object{up},
			"status.ready is 2 of 3"},
		"a number that lags":  {Goal{AtLeast: map[string]int64{"status.ready": 3}}, []*kube.Object{lagging}, "has not seen"},
		"an item of a list":   {Goal{Fields: map[string]string{"spec.images.1": "new"}}, []*kube.Object{up}, ""},
		"past the list's end": {Goal{Fields: map[string]string{"spec.images.2": "new"}}, []*kube.Object{up}, "is not set"},
		"enough":              {Goal{Fields: isReady, Count: 1}, []*kube.Object{up, down}, ""},
		"not enough":          {Goal{Fields: isReady, Count: 2}, []*kube.Object{up, down, ending}, "1 of 2"},
		"none yet":            {Goal{Fields: isReady, Count: 1}, nil, "0 of 1"},
	} {
		t.Run(name, func(t *testing.T) {
			verdicts := map[string]verdict{}
			for _, o := range c.objects {
				verdicts[o.GetName()] = c.goal.judge(o)
			}
			done, _, reason, err := c.goal.progress(verdicts)
			require.NoError(t, err)
			require.Equal(t, c.held == "", done, reason)
			require.Contains(t, reason, c.held)
		})
	}
}
