package value

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML prints v in block style. With flowLeaves, the innermost lists and maps go on one line.
func YAML(v Value, indent int, flowLeaves bool) (string, error) {
	var tree yaml.Node
	if err := tree.Encode(v.ToGo()); err != nil {
		return "", err
	}
	restyle(&tree, flowLeaves)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(max(indent, 2))
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(&tree), encoder.Close())
	return out.String(), err
}

// restyle makes the output look like that of Ansible's YAML library.
func restyle(y *yaml.Node, flowLeaves bool) {
	if y.Style == yaml.DoubleQuotedStyle {
		y.Style = yaml.SingleQuotedStyle
	}
	leaves := flowLeaves && len(y.Content) > 0
	for _, inner := range y.Content {
		leaves = leaves && inner.Kind == yaml.ScalarNode
		restyle(inner, flowLeaves)
	}
	if leaves {
		y.Style = yaml.FlowStyle
	}
}
