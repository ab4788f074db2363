package reference

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

func TestTheSchemaTakesWhatRolesTake(t *testing.T) {
	text, err := builtinLibrary().Schema()
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:runner", document))
	compiled, err := compiler.Compile("urn:runner")
	require.NoError(t, err)
	validate := func(text string) error {
		var variables any
		require.NoError(t, yaml.Unmarshal([]byte(text), &variables))
		return compiled.Validate(variables)
	}

	for _, pattern := range []string{
		"../../../../inventory/group_vars/*/*.yml", "../../../../examples/*/group_vars/*.yml", "../../../../../shared/testdata/kubespray-sample/group_vars/*/*.yml",
	} {
		files, _ := filepath.Glob(pattern)
		if len(files) == 0 {
			t.Log("Not judged, as nothing is there:", pattern)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.NoError(t, validate(string(text)), file)
		}
	}
	for _, text := range []string{
		`metallb_enabled: "yes"`, `metallb_config: "{{ mine }}"`, `metallb_port: "7472"`, `my_own: [1]`, `metallb_config:`,
	} {
		assert.NoError(t, validate(text), text)
	}
	for _, text := range []string{
		`metallb_enabled: maybe`, `metallb_config: {layer_2: [a]}`, `metallb_port: high`, `metallb_config: {address_pools: {a: {}}}`,
		`metallb_namespace: [a]`,
	} {
		assert.Error(t, validate(text), text)
	}
}
