package record

import (
	"crypto/sha512"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
)

func TestRecordNames(t *testing.T) {
	for want, set := range map[string]Key{
		"runner-metallb":              {Name: "metallb", ID: "metallb"},
		"runner-release.web":          {Name: "release", ID: "web"},
		"runner-release.web.nginx":    {Name: "nginx", ID: "web", Release: true},
		"runner.bf7fa44ba90ee559472b": {Name: "kubeadm/before-add-ons", ID: "kubeadm/before-add-ons"},
	} {
		require.Equal(t, want, set.Ref().Name)
	}
}

func TestRecordFormat(t *testing.T) {
	refs := []kube.Ref{
		{APIVersion: "v1", Kind: "ConfigMap", Namespace: "web", Name: "a"},
		{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole", Name: "system:a"},
	}
	record := (Key{Name: "web", ID: "web", Namespace: "kube-system"}).encode(refs)
	require.Equal(t, map[string]any{"version": "1", "role": "web", "id": "web", "objects": `[
{"apiVersion":"v1","kind":"ConfigMap","namespace":"web","name":"a"},
{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","name":"system:a"}
]
`}, record.Object["data"])
	decoded, err := decodeList(record)
	require.NoError(t, err)
	require.Equal(t, refs, decoded)

	kube.MapAt(record.Object, "data")["objects"] = "["
	_, err = decodeList(record)
	require.ErrorContains(t, err, "is damaged")
	kube.MapAt(record.Object, "data")["version"] = "2"
	_, err = decodeList(record)
	require.ErrorContains(t, err, "is damaged")
	kube.MapAt(record.Object, "data")["version"] = "3"
	_, err = decodeList(record)
	require.ErrorContains(t, err, "Use a newer runner")
}

func TestARecordOfManyLongNamesFitsAConfigMap(t *testing.T) {
	var refs []kube.Ref
	for n := range 3000 {
		name := fmt.Sprintf("%x", sha512.Sum512([]byte{byte(n), byte(n >> 8)}))
		refs = append(refs, kube.Ref{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "RoleBinding", Namespace: name[:63],
			Name: name + name[:125]})
	}
	record := (Key{Name: "r", ID: "r"}).encode(refs)
	require.Equal(t, "2", kube.TextAt(record.Object, "data", "version"))
	require.Less(t, len(kube.TextAt(record.Object, "binaryData", "objects.gz")), 1<<20)
	decoded, err := decodeList(record)
	require.NoError(t, err)
	require.Equal(t, refs, decoded)
}
