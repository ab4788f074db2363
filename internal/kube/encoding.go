package kube

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	yamlv2 "go.yaml.in/yaml/v2"

	"github.com/runner/runner/internal/value"
)

// lostInYAML reports the characters that JSON may hold as they are, while YAML 1.1 refuses them or takes them for a line end.
func lostInYAML(r rune) bool {
	return r >= 0x7f && r <= 0x9f || r == 0xfeff || r == 0xfffe || r == 0xffff
}

// ApplyBody is o as JSON that also means the same as YAML, which is how the server reads an apply.
func ApplyBody(o *Object) ([]byte, error) {
	text, err := o.MarshalJSON()
	if err != nil || !bytes.ContainsFunc(text, lostInYAML) {
		return text, err
	}
	var body []byte
	for _, r := range string(text) {
		if lostInYAML(r) {
			body = fmt.Appendf(body, `\u%04x`, r)
		} else {
			body = utf8.AppendRune(body, r)
		}
	}
	return body, nil
}

// Decode reads one YAML or JSON document, and keeps its text exact.
func Decode(document []byte) (data any, err error) {
	if !utf8.Valid(document) {
		return nil, errors.New("it is not UTF-8. Put other bytes in binaryData, or a Secret's data, as base64")
	}
	text := bytes.TrimPrefix(document, []byte("---\n"))
	if !json.Valid(text) {
		text, err = yamlToJSON(document)
		if err != nil {
			return nil, err
		}
	}
	duplicates, err := kjson.UnmarshalStrict(text, &data, kjson.DisallowDuplicateFields)
	return data, errors.Join(append(duplicates, err)...)
}

// yamlToJSON carries the characters that the YAML reader would lose past it, as private ones that the document does not use.
func yamlToJSON(document []byte) ([]byte, error) {
	var there, back []string
	private := rune(0x10f000)
	for rest := string(document); strings.ContainsFunc(rest, lostInYAML); private++ {
		escaped := fmt.Sprintf(`\U%08x`, private)
		if bytes.ContainsRune(document, private) || strings.Contains(strings.ToLower(string(document)), strings.ToLower(escaped)) {
			continue
		}
		r, _ := utf8.DecodeRuneInString(rest[strings.IndexFunc(rest, lostInYAML):])
		there, back = append(there, string(r), string(private)), append(back, string(private), string(r))
		rest = strings.ReplaceAll(rest, string(r), "")
	}
	document = []byte(strings.NewReplacer(there...).Replace(string(document)))
	if problem := value.CheckYAML("", document); problem != nil {
		return nil, errors.New(problem.Error())
	}
	text, err := yaml.YAMLToJSONStrict(document)
	return []byte(strings.NewReplacer(back...).Replace(string(text))), err
}

// Marshal writes objects as one YAML stream.
func Marshal(objects ...*Object) ([]byte, error) {
	var out []byte
	for _, o := range objects {
		text, err := yamlv2.Marshal(o.Object) // not by way of JSON, which would let U+0085 be read as a line end
		if err != nil {
			return nil, err
		}
		out = append(append(out, "---\n"...), text...)
	}
	return out, nil
}
