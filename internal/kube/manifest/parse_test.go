package manifest

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/secret"
)

func configMapOf(t *testing.T, text string) map[string]any {
	t.Helper()
	objects, err := Parse([]byte(text))
	require.NoError(t, err)
	require.Len(t, objects, 1)
	return kube.MapAt(objects[0].Object, "data")
}

func TestTextReachesTheServerAsItIs(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n"
	for _, r := range []rune{0x7f, 0x80, 0x85, 0x92, 0x9f, 0xa0, 0xfeff, 0xfffe, 0xffff, 0x1f600, 0x10f000} {
		text := "a " + string(r) + " b\U0010f001"
		for form, manifest := range map[string]string{
			"plain":   head + "  k: " + text,
			"quoted":  head + `  k: "` + text + `"`,
			"literal": head + "  k: |-\n    " + text,
			"JSON":    `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "` + text + `"}}`,
		} {
			require.Equal(t, text, configMapOf(t, manifest)["k"], "%U, %s", r, form)
		}
		o := &kube.Object{Object: map[string]any{"apiVersion": "v1", "kind": "ConfigMap", "data": map[string]any{text: text}}}
		body, err := kube.ApplyBody(o)
		require.NoError(t, err)
		var asServerReads map[string]any
		require.NoError(t, yaml.Unmarshal(body, &asServerReads))
		require.Equal(t, o.Object, asServerReads)
	}
	require.Equal(t, "/\U0001f600\u2028", configMapOf(t,
		"---\n"+`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": "\/\ud83d\ude00\u2028"}}`)["k"])
}

func TestInvalidManifests(t *testing.T) {
	const head = "apiVersion: v1\nkind: ConfigMap\n"
	for manifest, want := range map[string]string{
		head + "metadata: {name: \xff}":                "not UTF-8",
		head + "metadata: {name: 1}":                   "needs apiVersion, kind and metadata.name",
		head + "metadata: {name: a, labels: {a: yes}}": "quote numbers and booleans",
		head + "metadata: {name: a, namespace: 1}":     "must be a string",
		head + "kind: Secret":                          `already set`,
		`{"kind": "A", "kind": "B"}`:                   `duplicate field "kind"`,
		"# nothing\n---\n- 1":                          "document 2",
	} {
		_, err := Parse([]byte(manifest))
		require.ErrorContains(t, err, want)
	}
}

func TestSecretsInACopyOfAnEarlierManifest(t *testing.T) {
	for _, earlier := range []string{
		`{"kind":"Secret","stringData":{"p":"Zq8old\"password"}}`, `{"data":{"p":"WnE4b2xkInBhc3N3b3Jk"}}`,
	} {
		quoted, _ := json.Marshal(earlier)
		objects, err := Parse(fmt.Appendf(nil, "{apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {copy: %s}}}", quoted))
		require.NoError(t, err)
		var secrets secret.Set
		for _, text := range kube.Secrets(objects[0]) {
			secrets.Add(text)
		}
		require.NotRegexp(t, "Zq8old|WnE4b2xk", secrets.Hide(earlier)+secrets.Hide(string(quoted)))
	}
}

func TestBadDirectives(t *testing.T) {
	for annotation, want := range map[string]string{
		`runner.io/trigger: data.a`:                                              "sets to true or false",
		`runner.io/keep-lines: port`:                                             "a list of words for each key",
		`runner.io/keep-lines: "{b: [port]}"`:                                    "b is not one",
		`runner.io/also-delete: "[{kind: Secret, name: s}]"`:                     "a list of {apiVersion, kind, name}",
		`runner.io/also-delete: "[{apiVersion: v1, kind: Secret, nam: s}]"`:      "a list of {apiVersion, kind, name}",
		`runner.io/also-delete: "[{apiVersion: v1, kind: Namespace, name: ns}]"`: "no Namespace",
	} {
		_, err := Parse([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {" + annotation + "}}, data: {a: x}}"))
		require.ErrorContains(t, err, want, annotation)
	}
}
