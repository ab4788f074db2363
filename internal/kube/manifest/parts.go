package kube

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/runner/runner/internal/source"
)

// ParseParts is Parse for an Edit: an object may lack any field, and keeps its nulls.
func ParseParts(text []byte) (objects []*Object, _ error) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(source.Normalize(text))))
	for number := 1; ; number++ {
		document, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		var data any
		if err == nil {
			data, err = decode(document)
		}
		if fields, isMap := data.(map[string]any); err != nil || data != nil && !isMap {
			return nil, fmt.Errorf("document %d is no YAML map", number)
		} else if len(fields) > 0 {
			objects = append(objects, itemsOf(&Object{Object: fields})...)
		}
	}
}

func itemsOf(o *Object) (items []*Object) {
	kind, isList := strings.CutSuffix(o.GetKind(), "List")
	if _, hasItems := o.Object["items"]; !isList || !hasItems {
		return []*Object{o}
	}
	for _, item := range listAt(o.Object, "items") {
		one := &Object{Object: mapAt(item)}
		Complete(one, Ref{APIVersion: o.GetAPIVersion(), Kind: kind})
		items = append(items, one)
	}
	return items
}

// Complete gives an object those parts of ref that it lacks.
func Complete(o *Object, ref Ref) {
	own := RefOf(o)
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
func HasLabels(o *Object, selector string) (bool, error) {
	parsed, err := labels.Parse(selector)
	return err == nil && parsed.Matches(labels.Set(o.GetLabels())), err
}

// Serves reports whether the cluster has a kind.
func (c *Client) Serves(ctx context.Context, ref Ref) (bool, error) {
	_, err := c.kind(ctx, ref)
	return err == nil, ignoreMissing(err)
}

// Awaited is what Ansible's modules wait for: a condition or, with no Type, that a workload is ready and that any other object exists.
type Awaited struct{ Type, Status, Reason string }

// HoldsFor says why not, if it does not.
func (w Awaited) HoldsFor(o *Object) (holds bool, why string) {
	if w.Type == "" && !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet", "Pod"}, o.GetKind()) {
		return true, ""
	}
	if w.Type == "" {
		holds, why, _ = ready(o)
		return holds, why
	}
	holds, why = hasCondition(o, w.Type+"="+w.Status)
	return holds && slices.ContainsFunc(listAt(o.Object, "status", "conditions"), func(condition any) bool {
		return w.Reason == "" || textAt(condition, "type") == w.Type && textAt(condition, "reason") == w.Reason
	}), why
}
