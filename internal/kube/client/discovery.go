package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/runner/runner/internal/source"
)

// ErrNoKind says that the cluster does not serve a kind, or not yet.
var ErrNoKind = errors.New("the cluster does not serve this kind")

type kind struct {
	name       string
	resource   schema.GroupVersionResource
	namespaced bool
	aliases    []string
}

func (k kind) api(c *Cluster, namespace string) dynamic.ResourceInterface {
	if k.namespaced {
		return c.dynamic.Resource(k.resource).Namespace(namespace)
	}
	return c.dynamic.Resource(k.resource)
}

// kindCache fetches only the API groups that are asked for, so one that is down breaks nothing else.
type kindCache struct {
	groups   sync.Map // apiVersion -> *groupKinds
	fromCRDs sync.Map // apiVersion + kind -> kind
}

type groupKinds struct {
	mu    sync.Mutex
	kinds []kind
	err   error
	// fetches lets callers that queued together share one answer.
	fetches atomic.Int64
}

// learn takes a CRD's kinds from its manifest, so that its objects can be planned before it exists.
func (k *kindCache) learn(crd *Object) {
	group := textAt(crd.Object, "spec", "group")
	name := textAt(crd.Object, "spec", "names", "kind")
	for _, version := range listAt(crd.Object, "spec", "versions") {
		resource := schema.GroupVersionResource{
			Group: group, Version: textAt(version, "name"), Resource: textAt(crd.Object, "spec", "names", "plural"),
		}
		k.fromCRDs.Store(resource.GroupVersion().String()+" "+name, kind{
			name: name, resource: resource, namespaced: textAt(crd.Object, "spec", "scope") == "Namespaced",
		})
	}
}

func (c *Client) kind(ctx context.Context, ref Ref) (kind, error) {
	if ref.APIVersion == "" {
		return c.searchKind(ctx, ref)
	}
	if known, ok := c.kinds.fromCRDs.Load(ref.APIVersion + " " + ref.Kind); ok {
		return known.(kind), nil
	}
	entry, _ := c.kinds.groups.LoadOrStore(ref.APIVersion, &groupKinds{})
	group := entry.(*groupKinds)
	seen := group.fetches.Load()
	group.mu.Lock()
	defer group.mu.Unlock()
	matches := func(k kind) bool { return slices.Contains(k.aliases, strings.ToLower(ref.Kind)) }
	if !slices.ContainsFunc(group.kinds, matches) && group.fetches.Load() == seen {
		group.kinds, group.err = c.fetchKinds(ctx, ref)
		group.fetches.Add(1)
	}
	if i := slices.IndexFunc(group.kinds, matches); i >= 0 {
		return group.kinds[i], nil
	}
	if group.err != nil {
		return kind{}, group.err
	}
	var names []string
	for _, k := range group.kinds {
		names = append(names, k.name)
	}
	return kind{}, fmt.Errorf("%s: %w in %s. %s", ref, ErrNoKind, ref.APIVersion,
		cmp.Or(source.Suggest(ref.Kind, names), "Is its CRD installed?"))
}

func (c *Client) fetchKinds(ctx context.Context, ref Ref) ([]kind, error) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		return nil, err
	}
	list, err := retry(ctx, c, ref, func(ctx context.Context) (list metav1.APIResourceList, err error) {
		err = c.discovery.RESTClient().Get().AbsPath(ref.apiPath()).Do(ctx).Into(&list)
		if apierrors.IsServiceUnavailable(err) && ref.Name == "" {
			err = nil // a search passes over an aggregated API that is down
		}
		return list, err
	})
	var kinds []kind
	for _, r := range list.APIResources {
		if !strings.Contains(r.Name, "/") {
			kinds = append(kinds, kind{
				r.Kind, version.WithResource(r.Name), r.Namespaced, append(r.ShortNames, r.Name, strings.ToLower(r.Kind)),
			})
		}
	}
	return kinds, ignoreMissing(err)
}

// searchKind finds a kind that was named without its apiVersion. As with kubectl, the first group that has it wins.
func (c *Client) searchKind(ctx context.Context, ref Ref) (kind, error) {
	try := func(versions []string) (kind, error) {
		found := make([]kind, len(versions))
		err := each(versions, func(i int, version string) (err error) {
			found[i], err = c.kind(ctx, Ref{APIVersion: version, Kind: ref.Kind})
			return ignoreMissing(err)
		})
		if i := slices.IndexFunc(found, func(k kind) bool { return k.name != "" }); i >= 0 {
			return found[i], nil
		}
		return kind{}, cmp.Or(err, fmt.Errorf("%s: %w", ref, ErrNoKind))
	}
	if k, err := try([]string{"v1", "apps/v1"}); !errors.Is(err, ErrNoKind) {
		return k, err
	}
	groups, err := retry(ctx, c, ref, func(ctx context.Context) (list metav1.APIGroupList, err error) {
		err = c.discovery.RESTClient().Get().AbsPath("/apis").Do(ctx).Into(&list)
		return list, err
	})
	if err != nil {
		return kind{}, err
	}
	var versions []string
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			versions = append(versions, version.GroupVersion)
		}
	}
	return try(versions)
}

// locate completes ref: its exact kind and version, and a namespace only if the kind has one.
func (c *Client) locate(ctx context.Context, ref Ref) (dynamic.ResourceInterface, Ref, error) {
	k, err := c.kind(ctx, ref)
	if err != nil {
		return nil, ref, err
	}
	ref.APIVersion = k.resource.GroupVersion().String()
	ref.Kind = k.name
	ref.Namespace = cmp.Or(ref.Namespace, c.config.namespace, "default")
	if !k.namespaced {
		ref.Namespace = ""
	}
	return k.api(c.Cluster, ref.Namespace), ref, nil
}
