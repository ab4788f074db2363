package apply

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestValidation(t *testing.T) {
	for _, c := range []struct {
		metadata, spec string
		values         bool
		want           string
	}{
		{"", "size: 1, ratio: 1, port: http, data: {a: b}, free: {any: [1]}, limits: {a: 1, b: 1Gi}", true, ""},
		{"", "sice: 1", false, `spec.sice is an unknown field. Did you mean "size"?`},
		{"", "ports: [{port: 1}, {prot: 2}]", false, "spec.ports[1].prot is an unknown field"},
		{"lables: {a: b}", "size: 1", false, `metadata has the unknown field "lables"`},
		{"", "size: canary", false, "spec.size must be of type integer, not string"},
		{"", "size: 1.5", false, "must be of type integer, not number"},
		{"", "data: {a: 1}", false, "spec.data.a must be of type string"},
		{"", "free: {known: 1}", false, "spec.free.known must be of type boolean"},
		{"", "mode: canary, host: Canary", false, ""},
		{"", "mode: a", true, "spec.size is required"},
		{"", "size: 1, mode: canary", true, "spec.mode must be one of [a b]"},
		{"", "size: 0", true, "must be at least 1"},
		{"", "size: 10", true, "must be at most 9"},
		{"", "size: 1, host: canary1", true, "spec.host must match"},
	} {
		err := widgets(t).validate(widget(t, c.metadata, c.spec), c.values)
		if c.want == "" {
			require.NoError(t, err, c.spec)
			continue
		}
		require.ErrorContains(t, err, c.want)
		require.NotContains(t, err.Error(), "canary")
	}
	require.NoError(t, kindSchema{}.validate(widget(t, "", "anything: 1"), true))
}

func TestValidationOfAnUpdate(t *testing.T) {
	for _, c := range []struct{ before, manager, spec, want string }{
		{"size: 1", "runner", "size: 2", ""},
		{"size: 1", "runner", "size: 10", "spec.size must be at most 9"},
		{"size: 1", "runner", "host: a", "spec.size is required"},
		{"size: 1", "runner-2", "host: a", ""},
		{"size: 1", "runner-2", "mode: c", "spec.mode must be one of [a b]"},
		{"size: 10", "runner-2", "host: a", ""},
	} {
		before := appliedOn(t, nil, "runner", widget(t, "", c.before))
		err := widgets(t).validateUpdate(before, appliedOn(t, before, c.manager, widget(t, "", c.spec)))
		if c.want == "" {
			require.NoError(t, err, c)
		} else {
			require.ErrorContains(t, err, c.want, c)
		}
	}
}

func TestValidationFollowsReferences(t *testing.T) {
	definitions := kube.MapAt(kubetest.Object(t, `{apiVersion: v1, kind: Schemas, metadata: {name: a}, all: {
  Widget: {type: object, properties: {apiVersion: {}, kind: {}, metadata: {}, spec: {allOf: [{$ref: "#/components/schemas/Spec"}]}}},
  Spec: {type: object, properties: {inner: {$ref: "#/components/schemas/Spec"}, size: {type: integer}}}}}`).Object, "all")
	schema := kindSchema{kube.MapAt(definitions, "Widget"), definitions}
	require.NoError(t, schema.validate(widget(t, "", "inner: {inner: {size: 1}}"), false))
	require.ErrorContains(t, schema.validate(widget(t, "", "inner: {inner: {sise: 1}}"), false), "spec.inner.inner.sise")
}

func TestDefaultsOfAPendingCRD(t *testing.T) {
	o := widget(t, "", "ports: [{port: 1}, {port: 2, protocol: UDP}]")
	addDefaults(o.Object, widgets(t).root)
	require.Equal(t, widget(t, "", "mode: a, ports: [{port: 1, protocol: TCP}, {port: 2, protocol: UDP}]"), o)
}
