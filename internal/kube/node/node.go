// Package node sets a node's labels and taints, cordons it and drains it.
package node

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// Taint is a node's taint. With Absent it is removed; an empty Effect then matches any.
type Taint struct {
	Key, Value, Effect string
	Absent             bool
}

// Edit is the wanted state of parts of a node. A nil label is removed.
type Edit struct {
	Name   string
	Labels map[string]*string
	Taints []Taint
	Cordon *bool
}

func (e Edit) ref() kube.Ref { return kube.Ref{APIVersion: "v1", Kind: "Node", Name: e.Name} }

func (e Edit) apply(node *kube.Object) *kube.Object {
	node = node.DeepCopy()
	e.setLabels(node)
	if node.Object["spec"] == nil {
		node.Object["spec"] = map[string]any{}
	}
	spec := kube.MapAt(node.Object, "spec")
	taints := kube.ListAt(spec, "taints")
	for _, taint := range e.Taints {
		taints = taint.applyTo(taints)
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

func (e Edit) setLabels(node *kube.Object) {
	labels := map[string]string{}
	maps.Copy(labels, node.GetLabels())
	for key, text := range e.Labels {
		delete(labels, key)
		if text != nil {
			labels[key] = *text
		}
	}
	if len(labels) > 0 || node.GetLabels() != nil {
		node.SetLabels(labels)
	}
}

func (t Taint) applyTo(taints []any) []any {
	same := func(have any) bool {
		return kube.TextAt(have, "key") == t.Key && (t.Effect == "" || kube.TextAt(have, "effect") == t.Effect)
	}
	if t.Absent {
		return slices.DeleteFunc(taints, same)
	}
	if i := slices.IndexFunc(taints, same); i >= 0 && kube.TextAt(taints[i], "value") == t.Value {
		return taints
	}
	return append(slices.DeleteFunc(taints, same), map[string]any{"key": t.Key, "value": t.Value, "effect": t.Effect})
}

// Plan works out what an edit would do.
func (e Edit) Plan(ctx context.Context, c *client.Client) (*kube.Change, error) {
	ref := e.ref()
	live, err := c.Get(ctx, ref)
	if live == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s: %w", ref, fs.ErrNotExist))
	}
	change := &kube.Change{Ref: ref, Action: kube.Unchanged, Live: live, After: e.apply(live)}
	if !reflect.DeepEqual(Edit{}.apply(live), change.After) {
		change.Action = kube.Configured
	}
	return change, nil
}

// CarryOut works from the latest node each time, since taints are one list that controllers write too.
func (e Edit) CarryOut(ctx context.Context, c *client.Client) error {
	if err := c.TakeLease(ctx); err != nil {
		return err
	}
	api, ref, err := c.Locate(ctx, e.ref())
	if err != nil {
		return err
	}
	_, err = client.Retry(ctx, c, ref, func(ctx context.Context) (*kube.Object, error) {
		change, err := e.Plan(ctx, c)
		if err != nil || change.Action == kube.Unchanged {
			return nil, err
		}
		defer c.History(change.Ref).NoteWrite()
		if c.InCheckMode() {
			c.Predict(client.Prediction{Ref: change.Ref, Object: change.After})
			return nil, nil
		}
		spec := kube.MapAt(change.After.Object, "spec")
		metadata := map[string]any{"resourceVersion": change.Live.GetResourceVersion()}
		if e.Labels != nil {
			metadata["labels"] = e.Labels
		}
		patch, _ := json.Marshal(map[string]any{
			"metadata": metadata, "spec": map[string]any{"taints": spec["taints"], "unschedulable": spec["unschedulable"]},
		})
		return api.Patch(ctx, e.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: client.FieldManager})
	})
	return err
}
