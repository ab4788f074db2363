package value

import (
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML prints v for people to read: in block style and key order, with no line folded and a text of several lines as a block.
func YAML(v Value, indent int) (string, error) {
	var tree yaml.Node
	if err := tree.Encode(v.ToGo()); err != nil {
		return "", err
	}
	restyle(&tree)
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(max(indent, 2))
	encoder.CompactSeqIndent()
	err := errors.Join(encoder.Encode(&tree), encoder.Close())
	return out.String(), err
}

// restyle prefers single quotes.
func restyle(y *yaml.Node) {
	if y.Style == yaml.DoubleQuotedStyle {
		y.Style = yaml.SingleQuotedStyle
	}
	for _, inner := range y.Content {
		restyle(inner)
	}
}
