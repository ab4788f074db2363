package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
)

// secrets is what Helm's storage needs of a namespace's Secrets. It goes through runner's
// client, for its retries, its lease and check mode. Helm passes no context of the caller's, so this holds one.
type secrets struct {
	typedcore.SecretInterface
	ctx       context.Context
	cluster   *apply.Applier
	namespace string
}

func secretRef(namespace, name string) kube.Ref {
	return kube.Ref{APIVersion: "v1", Kind: "Secret", Namespace: namespace, Name: name}
}

func (r *Release) storage(ctx context.Context) *storage.Storage {
	return storage.Init(driver.NewSecrets(secrets{ctx: ctx, cluster: r.Cluster, namespace: r.Namespace}))
}

func typedSecret(o *kube.Object) (*corev1.Secret, error) {
	var secret corev1.Secret
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, &secret)
	return &secret, err
}

func (s secrets) Get(_ context.Context, name string, _ metav1.GetOptions) (*corev1.Secret, error) {
	o, err := s.cluster.Get(s.ctx, secretRef(s.namespace, name))
	if err != nil {
		return nil, err
	}
	if o == nil {
		return nil, apierrors.NewNotFound(corev1.Resource("secrets"), name)
	}
	return typedSecret(o)
}

func (s secrets) List(_ context.Context, options metav1.ListOptions) (*corev1.SecretList, error) {
	found, err := listSecrets(s.ctx, s.cluster.Client, s.namespace, options.LabelSelector)
	if err != nil {
		return nil, err
	}
	var list corev1.SecretList
	for _, o := range found {
		secret, err := typedSecret(o)
		if err != nil {
			return nil, err
		}
		list.Items = append(list.Items, *secret)
	}
	return &list, nil
}

func (s secrets) Create(_ context.Context, secret *corev1.Secret, _ metav1.CreateOptions) (*corev1.Secret, error) {
	return secret, s.write(secret, func(ctx context.Context, api dynamic.ResourceInterface, o *kube.Object) (*kube.Object, error) {
		return api.Create(ctx, o, metav1.CreateOptions{})
	})
}

func (s secrets) Update(_ context.Context, secret *corev1.Secret, _ metav1.UpdateOptions) (*corev1.Secret, error) {
	return secret, s.write(secret, func(ctx context.Context, api dynamic.ResourceInterface, o *kube.Object) (*kube.Object, error) {
		return api.Update(ctx, o, metav1.UpdateOptions{})
	})
}

func (s secrets) Delete(_ context.Context, name string, _ metav1.DeleteOptions) error {
	return s.cluster.DeleteNow(s.ctx, secretRef(s.namespace, name), false)
}

type sendFunc func(context.Context, dynamic.ResourceInterface, *kube.Object) (*kube.Object, error)

func (s secrets) write(secret *corev1.Secret, send sendFunc) error {
	secret.APIVersion = "v1"
	secret.Kind = "Secret"
	secret.Namespace = s.namespace
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(secret)
	if err != nil {
		return err
	}
	o := &kube.Object{Object: fields}
	if s.cluster.InCheckMode() {
		s.cluster.Predict(client.Prediction{Ref: kube.RefOf(o), Object: o})
		return nil
	}
	if err := s.cluster.CheckLease(); err != nil {
		return err
	}
	api, ref, err := s.cluster.Locate(s.ctx, kube.RefOf(o))
	if err != nil {
		return err
	}
	_, err = client.Retry(s.ctx, s.cluster.Client, ref, func(ctx context.Context) (*kube.Object, error) { return send(ctx, api, o) })
	return err
}

// listSecrets returns them in the order of their names. Without a namespace, it looks in all.
func listSecrets(ctx context.Context, c *client.Client, namespace, selector string) (found []*kube.Object, err error) {
	err = c.EachPredicted(ctx, secretRef(namespace, ""), selector, "", func(o *kube.Object, _ bool) { found = append(found, o) })
	slices.SortFunc(found, func(a, b *kube.Object) int { return strings.Compare(a.GetName(), b.GetName()) })
	return found, err
}

// oneSecret hands Helm's driver a Secret that is already here. Its own listing passes over one that is damaged.
type oneSecret struct {
	typedcore.SecretInterface
	object *kube.Object
}

func (s oneSecret) Get(context.Context, string, metav1.GetOptions) (*corev1.Secret, error) {
	return typedSecret(s.object)
}

func decodeRevision(secret *kube.Object) (*revision, error) {
	decoded, err := driver.NewSecrets(oneSecret{object: secret}).Get(secret.GetName())
	stored, _ := decoded.(*helmrelease.Release)
	if err != nil || stored == nil || stored.Info == nil {
		return nil, fmt.Errorf("%s is damaged. Restore it; or delete it, and the release goes on from the revision before", kube.RefOf(secret))
	}
	stored.Namespace = secret.GetNamespace()
	rev := &revision{Release: stored}
	if err := rev.readState(); err != nil {
		return nil, fmt.Errorf("%s %w", kube.RefOf(secret), err)
	}
	return rev, nil
}
