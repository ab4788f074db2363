package eval

import (
	"bytes"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type yamlKey struct {
	name   string
	asVars bool
}

// yamlFile is a file as it was last parsed.
type yamlFile struct {
	text     []byte
	node     *value.Node
	problems source.Problems
}

// ReadYAML reads a file of YAML or JSON. As long as the file stays the same, so does the node, which must not be changed.
func (e *Env) ReadYAML(name string) (*value.Node, source.Problems) {
	return e.readYAML(yamlKey{name, false})
}

// ReadVars is ReadYAML for a map of variables. Those in a vault are secrets.
func (e *Env) ReadVars(name string) (*value.Node, source.Problems) {
	return e.readYAML(yamlKey{name, true})
}

func (e *Env) readYAML(key yamlKey) (*value.Node, source.Problems) {
	text, err := e.Files.Text(key.name)
	if err != nil {
		return &value.Node{}, source.At(source.Position{}, err)
	}
	if known, ok := e.yaml.Load(key); ok && bytes.Equal(known.(yamlFile).text, text) {
		return known.(yamlFile).node, known.(yamlFile).problems
	}
	node, problems := value.ParseYAML(key.name, text)
	if key.asVars && node.Form != value.MapForm && !node.IsNull() {
		problems = append(problems, source.Errorf(node.Where, "Variables must be stored as a dictionary/hash",
			`Write one "name: value" on each line; this is %s.`, node.Raw().Describe()))
		node = &value.Node{}
	}
	if e.Files.IsSecret(key.name) {
		problems = problems.Conceal(key.name)
		node.Walk(func(inner *value.Node) {
			inner.Secret = key.asVars
			if key.asVars {
				e.HideFromVault(inner)
			}
		})
	}
	e.yaml.Store(key, yamlFile{text, node, problems})
	return node, problems
}

// HideFromVault registers a value of a vault as a secret before it is used. It leaves a short one until then,
// since "root" or "22" would be masked all over the output.
func (e *Env) HideFromVault(node *value.Node) {
	const short = 5
	if node.Form == value.LiteralForm && node.Value.IsString() && len(node.Value.AsString()) > short {
		e.Secrets.AddValue(node.Value)
	}
}
