package kube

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

	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
)

func TestOrderOfWritesAndDeletions(t *testing.T) {
	namespace, account := namespaceRef("a"), Ref{APIVersion: "v1", Kind: "ServiceAccount"}
	operator, custom := Ref{APIVersion: "apps/v1", Kind: "Deployment"}, Ref{APIVersion: "a.example/v1", Kind: "Widget"}
	webhook := Ref{APIVersion: "admissionregistration.k8s.io/v1", Kind: "ValidatingWebhookConfiguration"}
	require.IsIncreasing(t, []int{stage(namespace), stage(account), stage(operator), stage(webhook)})
	require.Less(t, stage(crdRef("a")), stage(custom))
	require.IsIncreasing(t, []int{deletionStage(custom), deletionStage(webhook), deletionStage(operator), deletionStage(account)})
}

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
		require.Equal(t, want, isTransient(err), "%v", err)
	}
	for reason, want := range map[string]bool{"Unauthorized\nfailed to get existing Community objects": true, "Unauthorized image": false} {
		denial := errors.New(`admission webhook "a" denied the request: ` + reason)
		require.Equal(t, want, isTransient(apierrors.NewForbidden(schema.GroupResource{}, "a", denial)), reason)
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
		lease := leaseFor(Ref{}, "another")
		lease.SetAnnotations(map[string]string{processAnnotation: processSpace() + strconv.Itoa(os.Getpid())})
		mapAt(lease.Object, "spec")["renewTime"] = time.Now().Add(-c.renewed).Format(time.RFC3339Nano)
		require.Equal(t, c.want, expired(lease, time.Now().Add(-c.watched)), name)
	}
}

func TestEditingANode(t *testing.T) {
	node := func(labels, spec string) *Object {
		return parsedObject(t, "{apiVersion: v1, kind: Node, metadata: {name: n1, labels: {"+labels+"}}, spec: {"+spec+"}}")
	}
	const taints = "taints: [{key: a, value: x, effect: NoSchedule}, {key: a, effect: NoExecute}]"
	for name, c := range map[string]struct {
		edit NodeEdit
		want *Object
	}{
		"labels":       {NodeEdit{Labels: map[string]*string{"old": nil, "new": new("b")}}, node("new: b", taints)},
		"a same taint": {NodeEdit{Taints: []Taint{{Key: "a", Value: "x", Effect: "NoSchedule"}}}, node("old: a", taints)},
		"one effect": {
			NodeEdit{Taints: []Taint{{Key: "a", Effect: "NoSchedule", Absent: true}}}, node("old: a", "taints: [{key: a, effect: NoExecute}]"),
		},
		"every effect": {NodeEdit{Taints: []Taint{{Key: "a", Absent: true}}, Cordon: new(true)}, node("old: a", "unschedulable: true")},
	} {
		require.Equal(t, c.want, c.edit.apply(node("old: a", taints)), name)
	}
}

func TestImagesOfPodSpecs(t *testing.T) {
	require.Equal(t, []string{"data:1", "init", "web:2"}, Images(widget(t, "", `image: not-in-a-pod, groups: [{template: {spec: {
  initContainers: [{image: init}], containers: [{image: "web:2"}, {image: "web:2"}, {name: none}],
  volumes: [{image: {reference: "data:1"}}]}}}]`)))
}

func TestPatches(t *testing.T) {
	deployment := parsedObject(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, "+
		"spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}")
	mirror := func(image string) (string, error) { return "mirror/" + image, nil }
	for text, want := range map[string][]string{
		"spec: {template: {spec: {containers: [{name: b, image: c}]}}}": {"a", "mirror/c"},
		"[{op: remove, path: /spec/template/spec/containers/0}]":        {"b"},
	} {
		patched, err := Patch{Text: text}.Apply(deployment, mirror)
		require.NoError(t, err)
		require.Equal(t, want, Images(patched))
	}
	_, err := Patch{Text: "[{op: remove, path: /nothing}]"}.Apply(deployment, mirror)
	require.ErrorContains(t, err, "does not apply to Deployment web")
	require.True(t, Patch{Group: "apps", Name: "web"}.Matches(deployment))
	require.False(t, Patch{Kind: "DaemonSet", Name: "web"}.Matches(deployment))
}

func TestASecretsDiffSaysOnlyWhichKeysChange(t *testing.T) {
	object := func(data string) *Object {
		return parsedObject(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {"+data+"}}")
	}
	change := &Change{Action: Configured, live: object("same: c2FtZQ==, other: Zmlyc3Q="), after: object("same: c2FtZQ==, other: c2Vjb25k")}
	before, after := change.Diff(&secret.Set{})
	require.Contains(t, before, "other: '******** (old)'\n  same: '********'\n")
	require.Contains(t, after, "other: '******** (new)'\n  same: '********'\n")
}

func TestWhatACheckKnowsAfterADeletion(t *testing.T) {
	inside := Ref{"v1", "ConfigMap", "web", "a"}
	for name, c := range map[string]struct {
		deleted     string
		wait, known bool
	}{
		"the object":                {"kind: ConfigMap, metadata: {name: a, namespace: web}", false, true},
		"one with a finalizer":      {"kind: ConfigMap, metadata: {name: a, namespace: web, finalizers: [a/b]}", false, false},
		"its namespace":             {"kind: Namespace, metadata: {name: web}", false, false},
		"its namespace, waited for": {"kind: Namespace, metadata: {name: web}", true, true},
	} {
		client, live := &Client{Cluster: &Cluster{}, Predictions: &Predictions{}}, parsedObject(t, "{apiVersion: v1, "+c.deleted+"}")
		client.predict(prediction{ref: inside, object: &Object{}})
		client.predictDeletion(&Change{Ref: RefOf(live), live: live}, c.wait)
		p, found := client.predicted(inside)
		require.True(t, found, name)
		o, err := p.get()
		require.Nil(t, o, name)
		require.Equal(t, c.known, !errors.Is(err, source.ErrPending), name)
	}
}
