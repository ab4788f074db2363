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

	"github.com/runner/runner/tests/lab/labtest"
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

	accepts := func(t *testing.T, pattern string) {
		files, _ := filepath.Glob(pattern)
		require.NotEmpty(t, files, pattern)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.NoError(t, validate(string(text)), file)
		}
	}
	accepts(t, "../../../../inventory/group_vars/*/*.yml")
	accepts(t, "../../../../examples/*/group_vars/*.yml")
	t.Run("Kubespray's sample", func(t *testing.T) {
		accepts(t, labtest.OutsideData(t, "testdata/kubespray-sample")+"/group_vars/*/*.yml")
	})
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
