package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/source"
)

// ParseParts is Parse for the module k8s: an object may lack any field, and keeps its nulls.
func ParseParts(text []byte) (objects []*kube.Object, _ error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(source.Normalize(text))))
	for number := 1; ; number++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var data any
		if err == nil {
			data, err = kube.Decode(document)
		}
		fields, isMap := data.(map[string]any)
		if err != nil || data != nil && !isMap {
			return nil, fmt.Errorf("document %d is no YAML map", number)
		}
		if len(fields) > 0 {
			objects = append(objects, itemsOf(&kube.Object{Object: fields})...)
		}
	}
}

func itemsOf(o *kube.Object) (items []*kube.Object) {
	kind, isList := strings.CutSuffix(o.GetKind(), "List")
	if _, hasItems := o.Object["items"]; !isList || !hasItems {
		return []*kube.Object{o}
	}
	for _, item := range kube.ListAt(o.Object, "items") {
		one := &kube.Object{Object: kube.MapAt(item)}
		Complete(one, kube.Ref{APIVersion: o.GetAPIVersion(), Kind: kind})
		items = append(items, one)
	}
	return items
}

// Complete gives an object those parts of ref that it lacks.
func Complete(o *kube.Object, ref kube.Ref) {
	own := kube.RefOf(o)
	for _, field := range []struct {
		own, given string
		set        func(string)
	}{
		{own.APIVersion, ref.APIVersion, o.SetAPIVersion}, {own.Kind, ref.Kind, o.SetKind},
		{own.Namespace, ref.Namespace, o.SetNamespace}, {own.Name, ref.Name, o.SetName},
	} {
		if field.own == "" && field.given != "" {
			field.set(field.given)
		}
	}
}

// HasLabels reports whether a label selector picks o.
func HasLabels(o *kube.Object, selector string) (bool, error) {
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(labels.Set(o.GetLabels())), err
}
