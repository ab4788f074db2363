package value

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/runner/runner/internal/source"
)

// ParseYAML reads one YAML 1.1 or JSON document as Ansible does. An empty one is null.
func ParseYAML(file string, text []byte) (*Node, source.Problems) {
	if node, ok := parseJSON(file, text); ok {
		return node, nil
	}
	result := &Node{Where: source.Line(file, 1)}
	documents, problems := ParseYAMLDocuments(file, text)
	documents = slices.DeleteFunc(documents, (*Node).IsNull)
	if len(documents) > 1 {
		return result, source.Problems{source.Errorf(documents[1].Where, "More than one YAML document",
			"Remove this --- line, or split the file.")}
	}
	if len(documents) == 1 {
		result = documents[0]
	}
	return result, problems
}

// ParseYAMLDocuments reads every document of a text, and never takes it for JSON. Each but the first is placed at its --- line.
func ParseYAMLDocuments(file string, text []byte) (documents []*Node, _ source.Problems) {
	if isTooDense(text) {
		return nil, source.Problems{TooManyValues(file)}
	}
	text, slashesHidden := hideEscapedSlashes(text)
	reader := &yamlReader{file: file, aliased: map[aliasKey]*Node{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, reader.problems
		}
		if err != nil {
			return nil, source.Problems{syntaxProblem(file, err)}
		}
		if problem := checkExpansion(file, &document); problem != nil {
			return nil, source.Problems{problem}
		}
		if slashesHidden {
			restoreEscapedSlashes(&document)
		}
		node := reader.read(document.Content[0], false)
		if reader.problems.Err() != nil {
			return nil, reader.problems
		}
		if documents != nil {
			node.Where.Line = document.Line
		}
		documents = append(documents, node)
	}
}

func syntaxProblem(file string, err error) *source.Problem {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if _, err := fmt.Sscanf(message, "line %d:", &line); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	if strings.Contains(message, "cannot start any token") || strings.Contains(message, "tab character") {
		message += " (YAML is indented with spaces, never tabs)"
	}
	return source.Errorf(source.Line(file, line), "Invalid YAML", "At or just after this line: %s.", message)
}

type yamlReader struct {
	file     string
	aliased  map[aliasKey]*Node
	stopped  bool
	problems source.Problems
}

type aliasKey struct {
	anchor *yaml.Node
	unsafe bool
}

func (r *yamlReader) stop(at *yaml.Node, summary, detail string) {
	if !r.stopped {
		r.problems = append(r.problems, source.Errorf(source.Line(r.file, at.Line), summary, "%s", detail))
	}
	r.stopped = true
}

func (r *yamlReader) read(y *yaml.Node, unsafe bool) *Node {
	node := &Node{Where: source.Line(r.file, y.Line)}
	if r.stopped {
		return node
	}
	unsafe = unsafe || y.Tag == "!unsafe"
	switch y.Kind {
	case yaml.AliasNode:
		// All aliases of an anchor share its parts. Only the top is their own, since it takes its key's line.
		key := aliasKey{y.Alias, unsafe}
		if r.aliased[key] == nil {
			r.aliased[key] = r.read(y.Alias, unsafe)
		}
		*node = *r.aliased[key]
	case yaml.SequenceNode:
		node.Form = ListForm
		for _, item := range y.Content {
			node.Items = append(node.Items, r.read(item, unsafe))
		}
	case yaml.MappingNode:
		r.mapping(node, y, unsafe)
	default:
		r.scalar(node, y, unsafe)
	}
	return node
}

// mapping puts merged entries first, those of the last map in a list foremost, as Ansible does. Its own entries win.
func (r *yamlReader) mapping(node *Node, y *yaml.Node, unsafe bool) {
	node.Form = MapForm
	index := make(map[string]int, len(y.Content)/2)
	put := func(key Value, item *Node) {
		if at, ok := index[key.Identity()]; ok {
			node.Items[at] = item
		} else {
			index[key.Identity()] = len(node.Keys)
			node.Keys = append(node.Keys, key)
			node.Items = append(node.Items, item)
		}
	}
	for _, from := range r.merged(y, unsafe) {
		for i, key := range from.Keys {
			put(key, from.Items[i])
		}
	}
	inherited := slices.Clone(node.Items)
	for pair := range slices.Chunk(y.Content, 2) {
		key := cmp.Or(pair[0].Alias, pair[0])
		if key.Kind != yaml.ScalarNode {
			r.stop(key, "A key must be a plain word", `A value that starts with {{ needs quotes: "{{ name }}".`)
		} else if key.Tag != "!!merge" {
			typed, item := mapKey(key), r.read(pair[1], unsafe)
			if at, twice := index[typed.Identity()]; twice && (at >= len(inherited) || node.Items[at] != inherited[at]) {
				r.problems = append(r.problems,
					source.Warnf(source.Line(r.file, key.Line), fmt.Sprintf("The key %q is given twice", key.Value), "The last one wins."))
			}
			item.Where.Line = key.Line
			put(typed, item)
		}
	}
}

// merged returns the maps that a map takes in with <<, from the weakest to the strongest.
func (r *yamlReader) merged(y *yaml.Node, unsafe bool) (maps []*Node) {
	for pair := range slices.Chunk(y.Content, 2) {
		if pair[0].Tag != "!!merge" {
			continue
		}
		from := []*Node{r.read(pair[1], unsafe)}
		if from[0].Form == ListForm {
			from = slices.Clone(from[0].Items)
			slices.Reverse(from)
		}
		maps = append(maps, from...)
	}
	if slices.ContainsFunc(maps, func(from *Node) bool { return from.Form != MapForm }) {
		r.stop(y, "Only maps can be merged with <<", "")
	}
	return maps
}

// mapKey resolves a key as it would a value, and keeps its spelling for KeyName.
func mapKey(y *yaml.Node) Value {
	if y.Style == 0 {
		if key, ok := plainScalar(y.Value); ok {
			key.text = y.Value
			return key
		}
	}
	return String(y.Value)
}

func (r *yamlReader) scalar(node *Node, y *yaml.Node, unsafe bool) {
	tag := ""
	if y.Style&yaml.TaggedStyle != 0 {
		tag = y.Tag
	}
	switch tag {
	case "!vault", "!vault-encrypted":
		node.Form, node.Value = EncryptedForm, String(y.Value)
		return
	case "":
		if y.Style != 0 {
			break
		}
		if v, ok := plainScalar(y.Value); ok {
			node.Value = v
			return
		}
	case "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!binary":
		var ok bool
		node.Value, ok = taggedScalar(tag, y.Value)
		if !ok {
			r.stop(y, fmt.Sprintf("This value is no %s", tag), "Correct it, or remove the tag.")
		}
		return
	case "!unsafe", "!!str", "!":
	default:
		r.stop(y, fmt.Sprintf("Unknown YAML tag %s", tag), "Use !vault or !unsafe, or quote the value.")
	}
	*node = *TextNode(y.Value, node.Where)
	if unsafe {
		node.Form = LiteralForm
	}
}
