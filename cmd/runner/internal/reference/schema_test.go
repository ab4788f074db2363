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

func schemaValidator(t *testing.T) func(text string) error {
	text, err := builtinLibrary().Schema()
	require.NoError(t, err)
	document, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("urn:runner", document))
	compiled, err := compiler.Compile("urn:runner")
	require.NoError(t, err)
	return func(text string) error {
		var variables any
		require.NoError(t, yaml.Unmarshal([]byte(text), &variables))
		return compiled.Validate(variables)
	}
}

func accepts(t *testing.T, validate func(string) error, pattern string) {
	files, _ := filepath.Glob(pattern)
	require.NotEmpty(t, files, pattern)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.NoError(t, validate(string(text)), file)
	}
}

func TestTheSchemaTakesWhatRolesTake(t *testing.T) {
	validate := schemaValidator(t)
	accepts(t, validate, "../../../../inventory/group_vars/*/*.yml")
	accepts(t, validate, "../../../../examples/*/group_vars/*.yml")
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
