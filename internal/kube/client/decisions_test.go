package client

import (
	"context"
	"errors"
	"net"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"fmt"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
	"github.com/runner/runner/internal/source"
)

func TestWhatIsRetried(t *testing.T) {
	for err, want := range map[error]bool{
		apierrors.NewTooManyRequests("", 1):                                           true,
		apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("stale")):       true,
		apierrors.NewInternalError(errors.New("failed calling webhook")):              true,
		&net.OpError{Op: "dial", Err: errors.New("refused")}:                          true,
		context.DeadlineExceeded:                                                      true,
		apierrors.NewInternalError(errors.New("failed to create typed patch object")): false,
		apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no")):         false,
		&net.OpError{Op: "remote error", Err: errors.New("bad certificate")}:          false,
	} {
		require.Equal(t, want, IsTransient(err), "%v", err)
	}
	for reason, want := range map[string]bool{"Unauthorized\nfailed to get existing Community objects": true, "Unauthorized image": false} {
		denial := errors.New(`admission webhook "a" denied the request: ` + reason)
		require.Equal(t, want, IsTransient(apierrors.NewForbidden(schema.GroupResource{}, "a", denial)), reason)
	}
}

func TestWhenALeaseHasExpired(t *testing.T) {
	for name, c := range map[string]struct {
		renewed, watched time.Duration
		want             bool
	}{
		"just renewed":                     {0, 0, false},
		"old by a clock that may be wrong": {time.Hour, time.Second, false},
		"old, and seen to miss a renewal":  {time.Hour, renewEvery + 2*time.Second, true},
		"from the future, and never again": {-time.Hour, leaseDuration + time.Second, true},
	} {
		lease := leaseFor(kube.Ref{}, "another")
		lease.SetAnnotations(map[string]string{processAnnotation: processSpace() + strconv.Itoa(os.Getpid())})
		kube.MapAt(lease.Object, "spec")["renewTime"] = time.Now().Add(-c.renewed).Format(time.RFC3339Nano)
		require.Equal(t, c.want, expired(lease, time.Now().Add(-c.watched)), name)
	}
}

func TestWhatACheckKnowsAfterADeletion(t *testing.T) {
	inside := kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: "web", Name: "a"}
	for name, c := range map[string]struct {
		deleted     string
		wait, known bool
	}{
		"the object":                {"kind: ConfigMap, metadata: {name: a, namespace: web}", false, true},
		"one with a finalizer":      {"kind: ConfigMap, metadata: {name: a, namespace: web, finalizers: [a/b]}", false, false},
		"its namespace":             {"kind: Namespace, metadata: {name: web}", false, false},
		"its namespace, waited for": {"kind: Namespace, metadata: {name: web}", true, true},
	} {
		client, live := &Client{Cluster: &Cluster{}, Predictions: &Predictions{}}, kubetest.Object(t, "{apiVersion: v1, "+c.deleted+"}")
		client.Predict(Prediction{Ref: inside, Object: &kube.Object{}})
		client.PredictDeletion(&kube.Change{Ref: kube.RefOf(live), Live: live}, c.wait)
		p, found := client.Predicted(inside)
		require.True(t, found, name)
		o, err := p.get()
		require.Nil(t, o, name)
		require.Equal(t, c.known, !errors.Is(err, source.ErrPending), name)
	}
}

func TestAnUnreachableClusterIsNamedOnce(t *testing.T) {
	failure := func(object, cluster string) error {
		return fmt.Errorf("%s: %w", object, &unreachableError{cluster, errors.New(object)})
	}
	err := JoinDistinct([]error{failure("a", "one"), nil, failure("b", "one"), failure("c", "two")})
	require.EqualError(t, err, "a: cannot reach one: a\nc: cannot reach two: c")
}
