package value

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/runner/runner/internal/source"
)

var yamlLine = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)

// ParseYAML reads one YAML 1.1 or JSON document as Ansible does. An empty one is null.
func ParseYAML(file string, text []byte) (*Node, source.Problems) {
	empty := &Node{Where: source.Line(file, 1)}
	if node, ok := parseJSON(file, text); ok {
		return node, nil
	}
	if isTooDense(text) {
		return empty, source.Problems{TooManyValues(file)}
	}
	reader := &yamlReader{file: file, aliased: map[aliasKey]*Node{}}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	result := empty
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return result, reader.problems
		}
		if err != nil {
			return empty, source.Problems{syntaxProblem(file, err)}
		}
		if problem := checkExpansion(file, &document); problem != nil {
			return empty, source.Problems{problem}
		}
		node := reader.read(document.Content[0], false)
		switch {
		case reader.problems.Err() != nil:
			return empty, reader.problems
		case node.IsNull():
		case !result.IsNull():
			return empty, source.Problems{
				source.Errorf(source.Line(file, document.Line), "More than one YAML document", "Remove this --- line, or split the file."),
			}
		default:
			result = node
		}
	}
}

func syntaxProblem(file string, err error) *source.Problem {
	line, message := 1, err.Error()
	if match := yamlLine.FindStringSubmatch(message); match != nil {
		message = match[2]
		if n, err := strconv.Atoi(match[1]); err == nil {
			line = n
		}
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

func (r *yamlReader) stop(at *yaml.Node, summary, detail string, args ...any) {
	if !r.stopped {
		r.problems = append(r.problems, source.Errorf(source.Line(r.file, at.Line), summary, detail, args...))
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

func (r *yamlReader) mapping(node *Node, y *yaml.Node, unsafe bool) {
	node.Form = MapForm
	index := make(map[string]int, len(y.Content)/2)
	put := func(key Value, item *Node, replace bool) {
		if at, ok := index[key.Identity()]; !ok {
			index[key.Identity()] = len(node.Keys)
			node.Keys = append(node.Keys, key)
			node.Items = append(node.Items, item)
		} else if replace {
			node.Items[at] = item
		}
	}
	var merged []*Node
	for i := 0; i+1 < len(y.Content); i += 2 {
		key, item := y.Content[i], r.read(y.Content[i+1], unsafe)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		switch {
		case key.Kind != yaml.ScalarNode:
			r.stop(key, "A key must be a plain word", `A value that starts with {{ needs quotes: "{{ name }}".`)
		case key.Tag == "!!merge" && item.Form == ListForm:
			merged = append(merged, item.Items...)
		case key.Tag == "!!merge":
			merged = append(merged, item)
		default:
			typed := mapKey(key)
			if _, twice := index[typed.Identity()]; twice {
				r.problems = append(r.problems,
					source.Warnf(source.Line(r.file, key.Line), fmt.Sprintf("The key %q is given twice", key.Value), "The last one wins."))
			}
			item.Where.Line = key.Line
			put(typed, item, true)
		}
	}
	for _, from := range merged {
		if from.Form != MapForm {
			r.stop(y, "Only maps can be merged with <<", "")
		}
		for i, key := range from.Keys {
			put(key, from.Items[i], false)
		}
	}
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
	case "", "!!int", "!!float", "!!bool", "!!null":
		if v, ok := plainScalar(y.Value); ok && (y.Style == 0 || tag != "") {
			node.Value = v
			return
		}
	case "!unsafe", "!!str", "!!timestamp", "!":
	default:
		r.stop(y, fmt.Sprintf("Unknown YAML tag %s", tag), "Use !vault or !unsafe, or quote the value.")
	}
	*node = *TextNode(y.Value, node.Where)
	if unsafe {
		node.Form = LiteralForm
	}
}
