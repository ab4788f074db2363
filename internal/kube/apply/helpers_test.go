package apply

import (
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

// widgets is a kind with the sorts of fields that built-in kinds have.
func widgets(t *testing.T) kindSchema {
	crd := kubetest.Object(t, `
apiVersion: v1
kind: Schema
metadata: {name: widget}
root:
  type: object
  properties:
    spec:
      type: object
      required: [size, mode]
      properties:
        size: {type: integer, minimum: 1, maximum: 9}
        mode: {type: string, default: a, enum: [a, b]}
        host: {type: string, pattern: "^[a-z]+$"}
        ratio: {type: number}
        port: {x-kubernetes-int-or-string: true}
        data: {type: object, additionalProperties: {type: string}}
        free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: boolean}}}
        limits: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
        strategy: {type: object, properties: {type: {type: string}, rolling: {type: object, properties: {surge: {type: integer}}}}}
        rules: {type: array, items: {type: object, properties: {key: {type: string}, effect: {type: string}}}}
        ports:
          type: array
          x-kubernetes-list-type: map
          x-kubernetes-list-map-keys: [port, protocol]
          items: {type: object, properties: {port: {type: integer}, protocol: {type: string, default: TCP}, name: {type: string}}}
`)
	return kindSchema{root: kube.MapAt(crd.Object, "root")}
}

// widget has the given fields in its metadata and spec.
func widget(t *testing.T, metadata, spec string) *kube.Object {
	t.Helper()
	if spec != "" {
		spec = ", spec: {" + spec + "}"
	}
	return kubetest.Object(t, "{apiVersion: a.example/v1, kind: Widget, metadata: {name: w, "+metadata+"}"+spec+"}")
}

// appliedOn returns live, which may be nil, after a manager has applied a manifest.
func appliedOn(t *testing.T, live *kube.Object, manager string, manifest *kube.Object) *kube.Object {
	t.Helper()
	after, err := applyLocally(widgets(t).mergeType(),
		&objectChange{Change: kube.Change{Ref: kube.RefOf(manifest), Live: live}, desired: manifest, manager: manager})
	require.NoError(t, err)
	return after
}

// updatedBy is like appliedOn, for a manager that does not use server-side apply.
func updatedBy(t *testing.T, live *kube.Object, manager string, manifest *kube.Object) *kube.Object {
	after := appliedOn(t, live, "runner-99", manifest)
	delete(kube.MapAt(after.Object, "metadata", "annotations"), shapeAnnotationOf("runner-99"))
	entries := after.GetManagedFields()
	entries[0].Manager, entries[0].Operation = manager, metav1.ManagedFieldsOperationUpdate
	after.SetManagedFields(entries)
	return after
}
