package chart

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// render returns the data of a ConfigMap whose template has the given lines.
func render(t *testing.T, lines string, draws Draws) (map[string]string, Draws) {
	dir := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(dir, "templates"), 0o755))
	for name, text := range map[string]string{
		"Chart.yaml":       "{apiVersion: v2, name: test, version: 1.0.0}",
		"templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n" + lines,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	loaded, err := Load(t.Context(), Source{Ref: dir})
	require.NoError(t, err)
	configured, err := loaded.Configure(Values{}, true)
	require.NoError(t, err)
	rendered, err := configured.Render(t.Context(), Options{Release: Release{Name: "r", Namespace: "default", Revision: 1}, Draws: draws})
	require.NoError(t, err)
	data, _, err := unstructured.NestedStringMap(rendered.Objects[0].Object, "data")
	require.NoError(t, err)
	stored, err := json.Marshal(rendered.Draws)
	require.NoError(t, err)
	var read Draws
	require.NoError(t, json.Unmarshal(stored, &read))
	return data, read
}

func TestRandomValuesStay(t *testing.T) {
	for _, expression := range []string{
		`randAlphaNum 20`, `randAlpha 20`, `randAscii 20`, `randNumeric 20`, `randBytes 20`, `randInt 0 1000000000000`, `uuidv4`,
		`shuffle "abcdefghijklmnopqrstuvwxyz"`, `now.UnixNano`, `htpasswd "me" "secret"`, `encryptAES "key" "text"`,
		`genPrivateKey "ed25519"`,
		`(genSignedCertWithKey "a" nil nil 9 (genCAWithKey "ca" 9 (genPrivateKey "ecdsa")) (genPrivateKey "ecdsa")).Cert`,
		`tpl "{{ randAlpha 20 }}" .`,
	} {
		lines := "  a: {{ " + expression + " | toString | b64enc | quote }}\n"
		first, draws := render(t, lines, nil)
		again, _ := render(t, lines, draws)
		fresh, _ := render(t, lines, nil)
		require.Equal(t, first, again, expression)
		require.NotEqual(t, first, fresh, expression)
	}
}

func TestEachCallKeepsItsOwnValue(t *testing.T) {
	const user, loop = "  user: {{ randAlpha 20 }}\n", "{{ range until 2 }}\n  n{{ . }}: {{ randAlpha 20 }}\n{{ end }}\n"
	before, draws := render(t, "  admin: {{ randAlpha 20 }}\n"+user+loop, nil)
	require.NotEqual(t, before["n0"], before["n1"])
	after, _ := render(t, loop+"  added: {{ randAlpha 20 }}\n"+user, draws)
	for _, key := range []string{"user", "n0", "n1"} {
		require.Equal(t, before[key], after[key])
	}
	require.NotEqual(t, before["admin"], after["added"])
}

func TestTextIsLeftAlone(t *testing.T) {
	data, _ := render(t, "  a: now {{ \"uuidv4\" }} {{ keys (dict \"b\" 1 \"a\" 2 \"c\" 3) }} {", nil)
	require.Equal(t, "now uuidv4 [a b c] {", data["a"])
}

func TestCertificatesAgeOut(t *testing.T) {
	_, draws := render(t, `  a: {{ (genCAWithKey "ca" 30 (genPrivateKey "ecdsa")).Cert | quote }}`, nil)
	aging := func(days time.Duration) (count int) {
		for _, draw := range draws {
			if isAging(draw, time.Now().Add(days*24*time.Hour)) {
				count++
			}
		}
		return count
	}
	require.Zero(t, aging(19))
	require.Equal(t, 1, aging(21))
}
