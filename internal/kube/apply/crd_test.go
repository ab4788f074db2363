package apply

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
)

func TestACRDIsNeverMadeOlder(t *testing.T) {
	version := func(name, storage, spec string) string {
		return "{name: " + name + ", served: true, storage: " + storage + ", schema: {openAPIV3Schema: {properties: {spec: " + spec + "}}}}"
	}
	v1 := func(spec string) string { return version("v1", "true", spec) }
	crd := func(versions, stored string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, "+
			"spec: {versions: ["+versions+"]}, status: {storedVersions: ["+stored+"]}}")
	}
	const a, ab, open = "{properties: {a: {}}}", "{properties: {a: {}, b: {}}}", "{x-kubernetes-preserve-unknown-fields: true}"
	for name, c := range map[string]struct {
		live, stored, desired, warning string
		leftAlone                      bool
	}{
		"a new field":              {v1(a), "v1", v1(ab), "", false},
		"any field from now on":    {v1(ab), "v1", v1(open), "", false},
		"a dropped field":          {v1(ab), "v1", v1(a), "the field spec.b of v1", true},
		"one in a list":            {v1("{items: " + ab + "}"), "v1", v1("{items: " + a + "}"), "spec[*].b", true},
		"one in a map":             {v1("{additionalProperties: " + ab + "}"), "v1", v1("{additionalProperties: " + a + "}"), "spec[*].b", true},
		"no longer any field":      {v1(open), "v1", v1(a), "spec.*", true},
		"one dropped, one new":     {v1(ab), "v1", v1("{properties: {a: {}, c: {}}}"), "keeps the field spec.b", false},
		"a newer stored version":   {version("v1", "false", a) + ", " + version("v2", "true", a), "v1, v2", v1(ab), "version v2", true},
		"an older stored version":  {version("v1beta1", "true", a), "v1beta1", v1(a), "keeps the stored version v1beta1", false},
		"a version never in store": {version("v1beta1", "false", a) + ", " + v1(a), "v1", v1(a), "", false},
	} {
		change := &objectChange{Change: kube.Change{Live: crd(c.live, c.stored)}, desired: crd(c.desired, "")}
		guardCRD(change)
		require.Equal(t, c.leftAlone, change.leftAlone, name)
		require.Equal(t, c.warning == "", change.Warning == "", name)
		require.Contains(t, change.Warning, c.warning, name)
		require.Empty(t, keepFields(change.desired, change.Live), "%s: what is left to apply drops a field", name)
	}
}
