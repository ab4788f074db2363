package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Taint is a node's taint. With Absent it is removed; an empty Effect then matches any.
type Taint struct {
	Key, Value, Effect string
	Absent             bool
}

// NodeEdit is the wanted state of parts of a node. A nil label is removed.
type NodeEdit struct {
	Name   string
	Labels map[string]*string
	Taints []Taint
	Cordon *bool
}

func (e NodeEdit) apply(node *Object) *Object {
	node = node.DeepCopy()
	labels := node.GetLabels()
	if labels == nil {
		labels = map[string]string{}
	}
	for key, text := range e.Labels {
		delete(labels, key)
		if text != nil {
			labels[key] = *text
		}
	}
	if len(labels) > 0 || node.GetLabels() != nil {
		node.SetLabels(labels)
	}
	if node.Object["spec"] == nil {
		node.Object["spec"] = map[string]any{}
	}
	spec := mapAt(node.Object, "spec")
	taints := listAt(spec, "taints")
	for _, t := range e.Taints {
		same := func(have any) bool {
			return textAt(have, "key") == t.Key && (t.Effect == "" || textAt(have, "effect") == t.Effect)
		}
		if i := slices.IndexFunc(taints, same); !t.Absent && i >= 0 && textAt(taints[i], "value") == t.Value {
			continue
		}
		taints = slices.DeleteFunc(taints, same)
		if !t.Absent {
			taints = append(taints, map[string]any{"key": t.Key, "value": t.Value, "effect": t.Effect})
		}
	}
	spec["taints"] = taints
	if len(taints) == 0 {
		delete(spec, "taints")
	}
	if e.Cordon != nil {
		spec["unschedulable"] = true
		if !*e.Cordon {
			delete(spec, "unschedulable")
		}
	}
	return node
}

// PlanNode works out what an edit would do.
func (c *Client) PlanNode(ctx context.Context, edit NodeEdit) (*Change, error) {
	api, ref, err := c.locate(ctx, Ref{APIVersion: "v1", Kind: "Node", Name: edit.Name})
	if err != nil {
		return nil, err
	}
	live, err := c.Get(ctx, ref)
	if live == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s: %w", ref, fs.ErrNotExist))
	}
	change := &Change{Ref: ref, Action: Unchanged, api: api, live: live, after: edit.apply(live)}
	if !reflect.DeepEqual(NodeEdit{}.apply(live), change.after) {
		change.Action = Configured
	}
	return change, nil
}

// EditNode works from the latest node each time, since taints are one list that controllers write too.
func (c *Client) EditNode(ctx context.Context, edit NodeEdit) error {
	if err := c.lock(ctx); err != nil {
		return err
	}
	_, err := retry(ctx, c, Ref{Kind: "Node", Name: edit.Name}, func(ctx context.Context) (*Object, error) {
		change, err := c.PlanNode(ctx, edit)
		if err != nil || change.Action == Unchanged {
			return nil, err
		}
		defer c.history(change.Ref).noteWrite()
		if c.Predictions != nil {
			c.predict(prediction{ref: change.Ref, object: change.after})
			return nil, nil
		}
		spec := mapAt(change.after.Object, "spec")
		patch, _ := json.Marshal(map[string]any{
			"metadata": map[string]any{"labels": edit.Labels, "resourceVersion": change.live.GetResourceVersion()},
			"spec":     map[string]any{"taints": spec["taints"], "unschedulable": spec["unschedulable"]},
		})
		if edit.Labels == nil {
			patch = bytes.Replace(patch, []byte(`"labels":null,`), nil, 1)
		}
		return change.api.Patch(ctx, edit.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	})
	return err
}
