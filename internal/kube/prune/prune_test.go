package kube

import (
	"crypto/sha512"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFateOfARecordedObject(t *testing.T) {
	report, prune, uninstall := Pruning{}, Pruning{Delete: true}, Pruning{Uninstall: true}
	for name, c := range map[string]struct {
		object leftover
		needed string
		want   [3]Action
	}{
		"an orphan":               {leftover{}, "", [3]Action{Orphaned, Deleted, Deleted}},
		"by another address":      {leftover{appliedBySet: true, appliedByAnyone: true}, "", [3]Action{Unchanged, Unchanged, Deleted}},
		"applied once":            {leftover{once: true}, "", [3]Action{Unchanged, Unchanged, Deleted}},
		"applied by another task": {leftover{appliedByAnyone: true}, "", [3]Action{Kept, Kept, Deleted}},
		"needed later":            {leftover{}, "a later task applies it", [3]Action{Kept, Kept, Deleted}},
		"a handler's":             {leftover{}, StillApplied, [3]Action{Unchanged, Unchanged, Deleted}},
		"a volume claim":          {leftover{spared: true}, "", [3]Action{Spared, Spared, Spared}},
		"on its way out":          {leftover{deleting: true}, "", [3]Action{Unchanged, Deleted, Deleted}},
	} {
		for i, pruning := range []Pruning{report, prune, uninstall} {
			action, reason := pruning.fate(c.object, func() string { return c.needed })
			require.Equal(t, c.want[i], action, "%s, %+v", name, pruning)
			require.Equal(t, action == Kept, reason != "", name)
		}
	}
}

func TestRecordNames(t *testing.T) {
	for want, set := range map[string]*ApplySet{
		"runner-metallb":              {Name: "metallb", ID: "metallb"},
		"runner-release.web":          {Name: "release", ID: "web"},
		"runner-release.web.nginx":    {Name: "nginx", ID: "web", Release: true},
		"runner.bf7fa44ba90ee559472b": {Name: podNetworkRole, ID: podNetworkRole},
	} {
		require.Equal(t, want, set.recordRef().Name)
	}
}

func TestRecordFormat(t *testing.T) {
	refs := []Ref{{"v1", "ConfigMap", "web", "a"}, {"rbac.authorization.k8s.io/v1", "ClusterRole", "", "system:a"}}
	record := (&ApplySet{Name: "web", ID: "web", Namespace: "kube-system"}).encodeRecord(refs)
	require.Equal(t, map[string]any{"version": "1", "role": "web", "id": "web", "objects": `[
{"apiVersion":"v1","kind":"ConfigMap","namespace":"web","name":"a"},
{"apiVersion":"rbac.authorization.k8s.io/v1","kind":"ClusterRole","name":"system:a"}
]
`}, record.Object["data"])
	decoded, err := decodeRecord(record)
	require.NoError(t, err)
	require.Equal(t, refs, decoded)

	mapAt(record.Object, "data")["objects"] = "["
	_, err = decodeRecord(record)
	require.ErrorContains(t, err, "is damaged")
	mapAt(record.Object, "data")["version"] = "2"
	_, err = decodeRecord(record)
	require.ErrorContains(t, err, "is damaged")
	mapAt(record.Object, "data")["version"] = "3"
	_, err = decodeRecord(record)
	require.ErrorContains(t, err, "Use a newer runner")
}

func TestARecordOfManyLongNamesFitsAConfigMap(t *testing.T) {
	var refs []Ref
	for n := range 3000 {
		name := fmt.Sprintf("%x", sha512.Sum512([]byte{byte(n), byte(n >> 8)}))
		refs = append(refs, Ref{"rbac.authorization.k8s.io/v1", "RoleBinding", name[:63], name + name[:125]})
	}
	record := (&ApplySet{Name: "r", ID: "r"}).encodeRecord(refs)
	require.Equal(t, "2", textAt(record.Object, "data", "version"))
	require.Less(t, len(textAt(record.Object, "binaryData", "objects.gz")), 1<<20)
	decoded, err := decodeRecord(record)
	require.NoError(t, err)
	require.Equal(t, refs, decoded)
}
