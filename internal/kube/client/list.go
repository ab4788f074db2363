package client

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"

	"github.com/runner/runner/internal/kube"
)

// pageSize is kubectl's.
const pageSize = 500

// EachListed visits a list page by page, so that only what visit keeps stays in memory. It returns the list's resource version.
func (c *Client) EachListed(
	ctx context.Context, api dynamic.ResourceInterface, ref kube.Ref, options metav1.ListOptions, visit func(*kube.Object),
) (string, error) {
	options.Limit = pageSize
	for {
		page, err := Retry(ctx, c, ref, func(ctx context.Context) (*unstructured.UnstructuredList, error) { return api.List(ctx, options) })
		if err != nil {
			return "", err
		}
		for _, item := range page.Items {
			visit(&item)
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

// Each visits the object that ref names or, without a name, those that the selectors pick; in all namespaces when ref has none.
// A check cannot tell what the server and controllers would make of an object that it has only predicted.
func (c *Client) Each(ctx context.Context, ref kube.Ref, labelSelector, fieldSelector string, visit func(*kube.Object)) error {
	var unknown error
	err := c.EachPredicted(ctx, ref, labelSelector, fieldSelector, func(o *kube.Object, predicted bool) {
		if predicted {
			unknown = unpredictable(kube.RefOf(o))
		} else {
			visit(o)
		}
	})
	return cmp.Or(err, unknown)
}

// EachPredicted also visits what a check has predicted, whatever the field selector says.
func (c *Client) EachPredicted(
	ctx context.Context, ref kube.Ref, labelSelector, fieldSelector string, visit func(*kube.Object, bool),
) error {
	api, located, err := c.Locate(ctx, ref)
	if err != nil {
		return IgnoreMissing(err)
	}
	if ref.Name != "" {
		o, err := c.Get(ctx, located)
		if _, predicted := c.Predicted(located); o != nil {
			visit(o, predicted)
		}
		return err
	}
	if ref.Namespace == "" {
		k, _ := c.kind(ctx, located)
		api, located.Namespace = k.api(c.Cluster, ""), ""
	}
	selector, err := labels.Parse(labelSelector)
	if err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	var unknown error
	for _, p := range c.PredictedOfKind(located) {
		if p.Unknown {
			unknown = unpredictable(p.Ref)
		} else if p.Object != nil && selector.Matches(labels.Set(p.Object.GetLabels())) {
			visit(p.Object, true)
		}
	}
	_, err = c.EachListed(ctx, api, ref, metav1.ListOptions{LabelSelector: labelSelector, FieldSelector: fieldSelector}, func(o *kube.Object) {
		if p, predicted := c.Predicted(kube.RefOf(o)); !predicted {
			visit(o, false)
		} else if p.Unknown {
			unknown = unpredictable(p.Ref)
		}
	})
	return cmp.Or(IgnoreMissing(err), unknown)
}
