package kube

import (
	"cmp"
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/dynamic"
)

// pageSize is kubectl's.
const pageSize = 500

// eachListed visits a list page by page, so that only what visit keeps stays in memory. It returns the list's resource version.
func (c *Client) eachListed(
	ctx context.Context, api dynamic.ResourceInterface, ref Ref, options metav1.ListOptions, visit func(*Object),
) (string, error) {
	options.Limit = pageSize
	for {
		page, err := retry(ctx, c, ref, func(ctx context.Context) (*unstructured.UnstructuredList, error) { return api.List(ctx, options) })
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
func (c *Client) Each(ctx context.Context, ref Ref, labelSelector, fieldSelector string, visit func(*Object)) error {
	var unknown error
	err := c.eachPredicted(ctx, ref, labelSelector, fieldSelector, func(o *Object, predicted bool) {
		if predicted {
			unknown = unpredictable(RefOf(o))
		} else {
			visit(o)
		}
	})
	return cmp.Or(err, unknown)
}

// eachPredicted also visits what a check has predicted, whatever the field selector says.
func (c *Client) eachPredicted(ctx context.Context, ref Ref, labelSelector, fieldSelector string, visit func(*Object, bool)) error {
	api, located, err := c.locate(ctx, ref)
	if err != nil {
		return ignoreMissing(err)
	}
	if ref.Name != "" {
		o, err := c.Get(ctx, located)
		if _, predicted := c.predicted(located); o != nil {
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
	for _, p := range c.predictedOfKind(located) {
		if p.unknown {
			unknown = unpredictable(p.ref)
		} else if p.object != nil && selector.Matches(labels.Set(p.object.GetLabels())) {
			visit(p.object, true)
		}
	}
	_, err = c.eachListed(ctx, api, ref, metav1.ListOptions{LabelSelector: labelSelector, FieldSelector: fieldSelector}, func(o *Object) {
		if p, predicted := c.predicted(RefOf(o)); !predicted {
			visit(o, false)
		} else if p.unknown {
			unknown = unpredictable(p.ref)
		}
	})
	return cmp.Or(ignoreMissing(err), unknown)
}
