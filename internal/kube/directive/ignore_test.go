package directive

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestIgnoredFieldsKeepTheirLiveValues(t *testing.T) {
	object := func(spec string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: v1, kind: Thing, metadata: {name: a}, spec: "+spec+"}")
	}
	const desired = "{a.b: 1, gone: 1, list: [{name: p, v: 1}, {name: q, v: 1}]}"
	live := object("{a.b: 2, theirs: 2, list: [{name: q, v: 3}, {name: p, v: 2}]}")
	for path, want := range map[string]string{
		`spec["a.b"]`:    "{a.b: 2, gone: 1, list: [{name: p, v: 1}, {name: q, v: 1}]}",
		"/spec/a.b":      "{a.b: 2, gone: 1, list: [{name: p, v: 1}, {name: q, v: 1}]}",
		"spec.gone":      "{a.b: 1, list: [{name: p, v: 1}, {name: q, v: 1}]}",
		"spec.list[*].v": "{a.b: 1, gone: 1, list: [{name: p, v: 2}, {name: q, v: 3}]}",
		"spec.list[q].v": "{a.b: 1, gone: 1, list: [{name: p, v: 1}, {name: q, v: 3}]}",
		"spec.list[0].v": "{a.b: 1, gone: 1, list: [{name: p, v: 2}, {name: q, v: 1}]}",
		"spec.theirs":    desired,
	} {
		o := Ignoring(object(desired), []string{path})
		KeepIgnored(o, live, TakeIgnored(o))
		require.Equal(t, object(want), o, path)
	}
	for _, path := range []string{"", "spec..a", "spec[", `spec["a]`} {
		_, err := ParsePath(path)
		require.Error(t, err, path)
	}
}
