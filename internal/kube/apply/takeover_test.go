package kube

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWhatStandsInARolesWay(t *testing.T) {
	set := &ApplySet{Name: "web", ID: "web"}
	running := func(tag string) string { return "template: {spec: {containers: [{image: 'web:" + tag + "'}]}}" }
	for name, c := range map[string]struct{ metadata, spec, want string }{
		"nobody's":        {"", running("v1.2.0"), ""},
		"its own":         {"labels: {" + partOfLabel + ": " + set.setID() + "}", running("v1.1.0"), ""},
		"another role's":  {"labels: {" + partOfLabel + ": other}", "", "another role"},
		"Helm's":          {"annotations: {meta.helm.sh/release-name: web}", "", "Helm owns it"},
		"another version": {"", running("1.1-alpine"), "another minor version"},
		"no version":      {"", running("latest"), ""},
	} {
		change := func() *Change {
			desired := widget(t, "", running("v1.2.3"))
			return &Change{Ref: RefOf(desired), desired: desired, live: widget(t, c.metadata, c.spec)}
		}
		if err := set.claim(change()); c.want == "" {
			require.NoError(t, err, name)
		} else {
			require.ErrorContains(t, err, c.want, name)
		}
		require.NoError(t, (&ApplySet{Name: "web", ID: "web", TakeOver: true}).claim(change()), name)
	}
}

func TestWhatMayBeReplaced(t *testing.T) {
	plain, taking := &ApplySet{Name: "web", ID: "web"}, &ApplySet{Name: "web", ID: "web", TakeOver: true}
	for _, c := range []struct {
		apiVersion, kind string
		own              bool
		set              *ApplySet
		allowed          bool
	}{
		{"batch/v1", "Job", true, plain, true},
		{"batch/v1", "Job", false, plain, false},
		{"batch/v1", "Job", true, nil, false},
		{"apps/v1", "StatefulSet", true, plain, false},
		{"apps/v1", "StatefulSet", false, taking, true},
		{"v1", "PersistentVolumeClaim", true, taking, false},
	} {
		live := parsedObject(t, "{apiVersion: "+c.apiVersion+", kind: "+c.kind+", metadata: {name: a}}")
		if c.own {
			live.SetLabels(map[string]string{partOfLabel: plain.setID()})
		}
		err := c.set.allowReplace(&Change{Ref: RefOf(live), live: live}, errors.New("immutable"))
		require.Equal(t, c.allowed, err == nil, "%+v", c)
	}
}

func TestAnotherToolsCRDIsEnoughIfItHasEveryField(t *testing.T) {
	crd := func(version, schema string) *Object {
		return parsedObject(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}, spec: {versions: "+
			"[{name: "+version+", served: true, schema: {openAPIV3Schema: {properties: {spec: "+schema+"}}}}]}}")
	}
	ours := crd("v1", "{properties: {a: {}, list: {items: {properties: {b: {}}}}}}")
	require.True(t, coversCRD(crd("v1", "{properties: {a: {}, more: {}, list: {items: {properties: {b: {}}}}}}"), ours))
	require.True(t, coversCRD(crd("v1", "{x-kubernetes-preserve-unknown-fields: true}"), ours))
	require.False(t, coversCRD(crd("v1", "{properties: {a: {}, list: {items: {properties: {c: {}}}}}}"), ours))
	require.False(t, coversCRD(crd("v2", "{x-kubernetes-preserve-unknown-fields: true}"), ours))
}
