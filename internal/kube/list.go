package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

// Each visits the object that ref names or, without a name, those that the selectors pick; in all namespaces when ref has none.
func (c *Client) Each(ctx context.Context, ref Ref, labels, fields string, visit func(*Object)) error {
	if ref.Name != "" {
		o, err := c.Get(ctx, ref)
		if o != nil {
			visit(o)
		}
		return err
	}
	k, err := c.kind(ctx, ref)
	if err == nil {
		_, err = c.eachListed(ctx, k.api(c.Cluster, ref.Namespace), ref, metav1.ListOptions{LabelSelector: labels, FieldSelector: fields}, visit)
	}
	return ignoreMissing(err)
}

// List returns what Each visits.
func (c *Client) List(ctx context.Context, ref Ref, labels, fields string) (objects []*Object, err error) {
	err = c.Each(ctx, ref, labels, fields, func(o *Object) { objects = append(objects, o) })
	return objects, err
}
