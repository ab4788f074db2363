package client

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

	"github.com/runner/runner/internal/kube"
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
	fromCRDs sync.Map // apiVersion + kind -> learnedKind
	// expiries counts the calls of expire.
	expiries atomic.Int64
}

// learnedKind comes from a CRD's manifest. It is fresh until the cache next expires.
type learnedKind struct {
	kind
	expiries int64
}

// expire forgets the groups that a CRD or an APIService can serve, whose names have a dot. The other kinds never move.
func (k *kindCache) expire() {
	k.expiries.Add(1)
	k.groups.Range(func(apiVersion, _ any) bool {
		if strings.Contains(apiVersion.(string), ".") {
			k.groups.Delete(apiVersion)
		}
		return true
	})
}

type groupKinds struct {
	mu    sync.Mutex
	kinds []kind
	err   error
	// fetches lets callers that queued together share one answer.
	fetches atomic.Int64
}

// LearnCRD takes a CRD's kinds from its manifest, so that its objects can be planned before it exists.
func (c *Cluster) LearnCRD(crd *kube.Object) {
	defined := kube.KindOfCRD(crd)
	plural := kube.TextAt(crd.Object, "spec", "names", "plural")
	for _, version := range kube.ListAt(crd.Object, "spec", "versions") {
		resource := schema.GroupVersionResource{Group: defined.Group, Version: kube.TextAt(version, "name"), Resource: plural}
		k := kind{name: defined.Kind, resource: resource, namespaced: kube.TextAt(crd.Object, "spec", "scope") == "Namespaced"}
		c.kinds.fromCRDs.Store(resource.GroupVersion().String()+" "+k.name, learnedKind{k, c.kinds.expiries.Load()})
	}
}

func (c *Client) kind(ctx context.Context, ref kube.Ref) (kind, error) {
	if ref.APIVersion == "" {
		return c.searchKind(ctx, ref)
	}
	if usual, ok := usualKind(ref); ok {
		return usual, nil
	}
	stored, _ := c.kinds.fromCRDs.Load(ref.APIVersion + " " + ref.Kind)
	learned, isLearned := stored.(learnedKind)
	if isLearned && learned.expiries == c.kinds.expiries.Load() {
		return learned.kind, nil
	}
	k, err := c.discover(ctx, ref)
	if isLearned && errors.Is(err, ErrNoKind) {
		return learned.kind, nil // the CRD is still to come, or discovery lags behind it
	}
	return k, err
}

// Serves reports whether the cluster has a kind, or a check has predicted it.
func (c *Client) Serves(ctx context.Context, ref kube.Ref) (bool, error) {
	find := c.kind
	if ref.APIVersion != "" && !c.InCheckMode() {
		find = c.discover
	}
	_, err := find(ctx, ref)
	return err == nil, IgnoreMissing(err)
}

// CRDOf returns the name that the CRD of ref's kind has, if there is one.
func (c *Client) CRDOf(ctx context.Context, ref kube.Ref) (string, error) {
	k, err := c.kind(ctx, ref)
	return k.resource.GroupResource().String(), err
}

func apiPath(ref kube.Ref) string {
	if ref.GroupKind().Group == "" {
		return "/api/" + ref.APIVersion
	}
	return "/apis/" + ref.APIVersion
}

// discover asks the server again for a kind that its last answer lacked.
func (c *Client) discover(ctx context.Context, ref kube.Ref) (kind, error) {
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

func (c *Client) fetchKinds(ctx context.Context, ref kube.Ref) ([]kind, error) {
	version, err := schema.ParseGroupVersion(ref.APIVersion)
	if err != nil {
		return nil, err
	}
	list, err := Retry(ctx, c, ref, func(ctx context.Context) (list metav1.APIResourceList, err error) {
		err = c.REST().Get().AbsPath(apiPath(ref)).Do(ctx).Into(&list)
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
	return kinds, IgnoreMissing(err)
}

// searchKind finds a kind that was named without its apiVersion. As with kubectl, the first group that has it wins.
func (c *Client) searchKind(ctx context.Context, ref kube.Ref) (kind, error) {
	try := func(versions []string) (kind, error) {
		found := make([]kind, len(versions))
		err := InParallel(versions, func(i int, version string) (err error) {
			found[i], err = c.kind(ctx, kube.Ref{APIVersion: version, Kind: ref.Kind})
			return IgnoreMissing(err)
		})
		if i := slices.IndexFunc(found, func(k kind) bool { return k.name != "" }); i >= 0 {
			return found[i], nil
		}
		return kind{}, cmp.Or(err, fmt.Errorf("%s: %w", ref, ErrNoKind))
	}
	if k, err := try([]string{"v1", "apps/v1"}); !errors.Is(err, ErrNoKind) {
		return k, err
	}
	groups, err := Retry(ctx, c, ref, func(ctx context.Context) (list metav1.APIGroupList, err error) {
		err = c.REST().Get().AbsPath("/apis").Do(ctx).Into(&list)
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

// Locate completes ref: its exact kind and version, and a namespace only if the kind has one.
func (c *Client) Locate(ctx context.Context, ref kube.Ref) (dynamic.ResourceInterface, kube.Ref, error) {
	k, err := c.kind(ctx, ref)
	if err != nil {
		return nil, ref, err
	}
	ref.APIVersion = k.resource.GroupVersion().String()
	ref.Kind = k.name
	ref.Namespace = cmp.Or(ref.Namespace, c.Namespace())
	if !k.namespaced {
		ref.Namespace = ""
	}
	return k.api(c.Cluster, ref.Namespace), ref, nil
}
