package apply

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
	"github.com/runner/runner/internal/kube/record"
)

func TestWhatStandsInARolesWay(t *testing.T) {
	set := &Set{Key: record.Key{Name: "web", ID: "web"}}
	running := func(tag string) string { return "template: {spec: {containers: [{image: 'web:" + tag + "'}]}}" }
	for name, c := range map[string]struct{ metadata, spec, want string }{
		"nobody's":        {"", running("v1.2.0"), ""},
		"its own":         {"labels: {" + record.PartOfLabel + ": " + set.SetID() + "}", running("v1.1.0"), ""},
		"another role's":  {"labels: {" + record.PartOfLabel + ": other}", "", "another role"},
		"Helm's":          {"annotations: {meta.helm.sh/release-name: web}", "", "Helm owns it"},
		"another version": {"", running("1.1-alpine"), "another minor version"},
		"no version":      {"", running("latest"), ""},
	} {
		change := func() *objectChange {
			desired := widget(t, "", running("v1.2.3"))
			return &objectChange{Change: kube.Change{Ref: kube.RefOf(desired), Live: widget(t, c.metadata, c.spec)}, desired: desired}
		}
		if err := set.claim(change()); c.want == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.want, name)
		}
		require.NoError(t, (&Set{Key: record.Key{Name: "web", ID: "web"}, TakeOver: true}).claim(change()), name)
	}
}

func TestWhatMayBeReplaced(t *testing.T) {
	plain, taking := &Set{Key: record.Key{Name: "web", ID: "web"}}, &Set{Key: record.Key{Name: "web", ID: "web"}, TakeOver: true}
	for _, c := range []struct {
		apiVersion, kind string
		own              bool
		set              *Set
		allowed          bool
	}{
		{"batch/v1", "Job", true, plain, true},
		{"batch/v1", "Job", false, plain, false},
		{"batch/v1", "Job", true, nil, false},
		{"apps/v1", "StatefulSet", true, plain, false},
		{"apps/v1", "StatefulSet", false, taking, true},
		{"apps/v1", "StatefulSet", true, &Set{Key: record.Key{Release: true}, TakeOver: true}, false},
		{"apps/v1", "StatefulSet", true, &Set{Key: record.Key{Release: true}, Revision: Revision{Replace: true}}, true},
		{"v1", "PersistentVolumeClaim", true, taking, false},
	} {
		live := kubetest.Object(t, "{apiVersion: "+c.apiVersion+", kind: "+c.kind+", metadata: {name: a}}")
		if c.own {
			live.SetLabels(map[string]string{record.PartOfLabel: plain.SetID()})
		}
		err := c.set.allowReplace(&objectChange{Change: kube.Change{Ref: kube.RefOf(live), Live: live}}, errors.New("immutable"))
		require.Equal(t, c.allowed, err == nil, "%+v", c)
	}
}

func TestAnotherToolsCRDIsEnoughIfItHasEveryField(t *testing.T) {
	crd := func(version, schema string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {versions: "+
			"[{name: "+version+", served: true, schema: {openAPIV3Schema: {properties: {spec: "+schema+"}}}}]}}")
	}
	ours := crd("v1", "{properties: {a: {}, list: {items: {properties: {b: {}}}}}}")
	require.True(t, coversCRD(crd("v1", "{properties: {a: {}, more: {}, list: {items: {properties: {b: {}}}}}}"), ours))
	require.True(t, coversCRD(crd("v1", "{x-kubernetes-preserve-unknown-fields: true}"), ours))
	require.False(t, coversCRD(crd("v1", "{properties: {a: {}, list: {items: {properties: {c: {}}}}}}"), ours))
	require.False(t, coversCRD(crd("v2", "{x-kubernetes-preserve-unknown-fields: true}"), ours))
}
