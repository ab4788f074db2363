// Package manifest reads objects on the control machine, from text, files and kustomizations, and patches them. It talks to no cluster.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/source"
)

// Parse reads a stream of YAML or JSON documents. A List stands for its items.
func Parse(text []byte) ([]*kube.Object, error) {
	var objects []*kube.Object
	text = source.Normalize(text)
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
	for number, passed := 1, 0; ; number++ {
		document, err := reader.Read()
		start := passed + max(bytes.Index(text[passed:], bytes.TrimSuffix(document, []byte("\n"))), 0)
		passed = min(start+len(document), len(text))
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var data any
		if err == nil {
			data, err = kube.Decode(document)
		}
		if err == nil {
			objects, err = collect(objects, data)
		}
		if err != nil {
			return nil, newError(err, number, bytes.Count(text[:start], []byte("\n")), document)
		}
	}
}

func collect(objects []*kube.Object, data any) ([]*kube.Object, error) {
	fields, isMap := data.(map[string]any)
	o := &kube.Object{Object: fields}
	if items, ok := fields["items"].([]any); ok && strings.HasSuffix(o.GetKind(), "List") {
		data = items
	}
	if items, ok := data.([]any); ok || data == nil {
		var err error
		for i := 0; i < len(items) && err == nil; i++ {
			objects, err = collect(objects, items[i])
		}
		return objects, err
	}
	if !isMap || o.GetAPIVersion() == "" || o.GetKind() == "" || o.GetName() == "" {
		return nil, errors.New("each object needs apiVersion, kind and metadata.name, all as strings")
	}
	dropNulls(fields)
	for _, key := range []string{"labels", "annotations"} {
		if _, _, err := unstructured.NestedStringMap(fields, "metadata", key); err != nil {
			return nil, fmt.Errorf("the %s of %s must all be strings; quote numbers and booleans", key, kube.RefOf(o))
		}
	}
	if _, _, err := unstructured.NestedString(fields, "metadata", "namespace"); err != nil {
		return nil, fmt.Errorf("the namespace of %s must be a string; quote it", kube.RefOf(o))
	}
	return append(objects, o), directive.Check(o)
}

// dropNulls lets a template write an optional field without a condition around it.
func dropNulls(data any) {
	switch d := data.(type) {
	case map[string]any:
		for key, inner := range d {
			if inner == nil {
				delete(d, key)
			}
			dropNulls(inner)
		}
	case []any:
		for _, inner := range d {
			dropNulls(inner)
		}
	}
}
