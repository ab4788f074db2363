// Package manifest reads objects on the control machine, from text, files and kustomizations, and patches them. It talks to no cluster.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/source"
)

// Parse reads a stream of YAML or JSON documents, side by side. A List stands for its items.
func Parse(text []byte) ([]*kube.Object, error) {
	text = source.Normalize(text)
	documents := documentsOf(text)
	var parsing errgroup.Group
	parsing.SetLimit(runtime.GOMAXPROCS(0))
	for _, d := range documents {
		parsing.Go(d.parse)
	}
	_ = parsing.Wait()
	var objects []*kube.Object
	for i, d := range documents {
		if d.err != nil {
			return nil, newError(d.err, i+1, bytes.Count(text[:d.start], []byte("\n")), d.text)
		}
		objects = append(objects, d.objects...)
	}
	return objects, nil
}

// document is one of a stream, in which it is at the offset start.
type document struct {
	text    []byte
	start   int
	objects []*kube.Object
	err     error
}

// documentsOf ends with the first that cannot be told from the next.
func documentsOf(stream []byte) (documents []*document) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(stream)))
	for passed := 0; ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return documents
		}
		start := passed + max(bytes.Index(stream[passed:], bytes.TrimSuffix(text, []byte("\n"))), 0)
		passed = min(start+len(text), len(stream))
		documents = append(documents, &document{text: text, start: start, err: err})
		if err != nil {
			return documents
		}
	}
}

func (d *document) parse() error {
	var data any
	if d.err == nil {
		data, d.err = kube.Decode(d.text)
	}
	if d.err == nil {
		d.objects, d.err = collect(nil, data)
	}
	return d.err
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
