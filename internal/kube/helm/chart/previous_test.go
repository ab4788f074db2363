package chart

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"
)

func TestWhichValuesAreLost(t *testing.T) {
	values := func(text string) (parsed map[string]any) {
		require.NoError(t, yaml.Unmarshal([]byte(text), &parsed))
		return parsed
	}
	defaults := &helmchart.Chart{Metadata: &helmchart.Metadata{Name: "db"}, Values: values("{disk: {size: 1Gi, class: slow}}")}
	for name, c := range map[string]struct {
		before, now string
		lost        []string
	}{
		"left out":             {"{disk: {size: 500Gi}}", "{}", []string{"disk.size"}},
		"beside one that is":   {"{disk: {size: 500Gi, class: fast}}", "{disk: {class: fast}}", []string{"disk.size"}},
		"changed on purpose":   {"{disk: {size: 500Gi}}", "{disk: {size: 2Gi}}", nil},
		"removed on purpose":   {"{disk: {size: 500Gi}}", "{disk: null}", nil},
		"the default anyway":   {"{disk: {size: 1Gi}}", "{}", nil},
		"a default's removal":  {"{disk: {class: null}}", "{}", []string{"disk.class"}},
		"a list, with no twin": {"{users: [a]}", "{}", []string{"users"}},
	} {
		lost := Stored{Values: values(c.before)}.ValuesLostIn(Stored{Chart: defaults, Values: values(c.now)})
		require.Equal(t, c.lost, lost, name)
	}
}

func TestHelmsPasswordsAreRecoveredButNoHash(t *testing.T) {
	secret := func(encoded, plain, hash string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {a: " + encoded + "}, stringData: {b: " + plain + ", c: " + hash + "}}"
	}
	draws := func(a, b string) Draws {
		return Draws{"randAlpha 1": json.RawMessage(a), "uuidv4 2": json.RawMessage(b), "bcrypt 3": json.RawMessage(`"ourhash"`)}
	}
	ours, theirs := ObjectsOf(secret("b3Vycw==", "mine", "ourhash"), "a"), ObjectsOf(secret("dGhlaXJz", "helms", "theirhash"), "a")
	require.Equal(t, draws(`"theirs"`, `"helms"`), draws(`"ours"`, `"mine"`).Recovered(ours, theirs))
}
