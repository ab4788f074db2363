package node

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// Drain says how to empty a node. kubectl's own package for this is not used, as linking it slows the start of every run.
type Drain struct {
	Node, PodSelector                       string
	Force, DeleteEmptyDir, IgnoreDaemonSets bool
	// GracePeriod is in seconds. A negative one leaves each pod its own.
	GracePeriod int
}

// Pod is one life of a pod: a StatefulSet's next has the same name.
type Pod struct {
	kube.Ref
	uid types.UID
}

// judge says whether a pod is to be evicted, or why it forbids the drain. orphaned says that its DaemonSet is gone.
func (d Drain) judge(pod *kube.Object, orphaned bool) (evict bool, refusal string) {
	controller := metav1.GetControllerOf(pod)
	ofDaemonSet := controller != nil && controller.Kind == "DaemonSet"
	_, isMirror := pod.GetAnnotations()["kubernetes.io/config.mirror"]
	hasEmptyDir := slices.ContainsFunc(kube.ListAt(pod.Object, "spec", "volumes"),
		func(volume any) bool { return kube.At(volume, "emptyDir") != nil })
	switch phase := kube.TextAt(pod.Object, "status", "phase"); {
	case isMirror:
		return false, ""
	case phase == "Succeeded" || phase == "Failed":
		return true, ""
	case ofDaemonSet && !orphaned && d.IgnoreDaemonSets:
		return false, ""
	case ofDaemonSet && !orphaned:
		return false, "pods of a DaemonSet would come back at once (ignore_daemonsets = true leaves them)"
	case hasEmptyDir && !d.DeleteEmptyDir:
		return false, "pods with emptyDir volumes would lose their data (delete_emptydir_data = true allows it)"
	case (controller == nil || orphaned) && !d.Force:
		return false, "pods that have no controller would not come back (force = true allows it)"
	}
	return true, ""
}

// Pods lists the pods that a drain would evict, or says which of them forbid it.
func (d Drain) Pods(ctx context.Context, c *client.Client) (pods []Pod, err error) {
	var onNode []*kube.Object
	all, onlyHere := kube.Ref{APIVersion: "v1", Kind: "Pod"}, fields.OneTermEqualSelector("spec.nodeName", d.Node).String()
	err = c.EachPredicted(ctx, all, d.PodSelector, onlyHere, func(pod *kube.Object, _ bool) {
		if kube.TextAt(pod.Object, "spec", "nodeName") == d.Node {
			onNode = append(onNode, pod)
		}
	})
	refused := map[string][]string{}
	for i := 0; i < len(onNode) && err == nil; i++ {
		pod, orphaned := onNode[i], false
		if owner := metav1.GetControllerOf(pod); owner != nil && owner.Kind == "DaemonSet" {
			var live *kube.Object
			live, err = c.Get(ctx, kube.Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: pod.GetNamespace(), Name: owner.Name})
			orphaned = live == nil
		}
		if evict, refusal := d.judge(pod, orphaned); evict {
			pods = append(pods, Pod{kube.RefOf(pod), pod.GetUID()})
		} else if refusal != "" {
			refused[refusal] = append(refused[refusal], pod.GetNamespace()+"/"+pod.GetName())
		}
	}
	for _, refusal := range slices.Sorted(maps.Keys(refused)) {
		err = errors.Join(err, fmt.Errorf("cannot drain %s: %s: %s", d.Node, refusal, strings.Join(refused[refusal], ", ")))
	}
	if err != nil {
		return nil, err
	}
	return pods, nil
}

// Evict empties a cordoned node, honouring disruption budgets.
func (d Drain) Evict(ctx context.Context, c *client.Client) error {
	pods, err := d.Pods(ctx, c)
	if err != nil {
		return err
	}
	// All go at once, so that a pod which its budget holds back delays no other.
	errs := make([]error, len(pods))
	var evicting sync.WaitGroup
	for i, pod := range pods {
		if c.InCheckMode() {
			c.Predict(client.Prediction{Ref: pod.Ref})
		} else {
			evicting.Go(func() { errs[i] = evict(ctx, c, pod, d.GracePeriod) })
		}
	}
	evicting.Wait()
	if err := cmp.Or(context.Cause(ctx), client.JoinDistinct(errs)); err != nil {
		return fmt.Errorf("cannot drain %s: %w", d.Node, err)
	}
	return nil
}

// evict asks until the server agrees, and then waits until the pod is gone.
func evict(ctx context.Context, c *client.Client, pod Pod, gracePeriod int) error {
	limited, cancel := context.WithTimeout(ctx, max(c.Timeout, time.Second))
	defer cancel()
	reason, evicted := "the server did not answer", false
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		live, err := c.Get(limited, pod.Ref)
		if err == nil && (live == nil || live.GetUID() != pod.uid) {
			return nil
		}
		if err == nil && !evicted {
			err = askToEvict(limited, c, pod, gracePeriod)
			evicted = err == nil
		}
		switch {
		case limited.Err() != nil:
		case err == nil:
			reason = "it has not stopped"
		case client.IsTransient(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, "NamespaceTerminating"):
			reason = err.Error()
			c.Progress(fmt.Sprintf("waiting to evict %s: %s", pod.Ref, reason))
		default:
			return fmt.Errorf("%s: %w", pod.Ref, err)
		}
		if pause.For(limited, delay) != nil {
			return fmt.Errorf("timed out after %s evicting %s: %s", c.Timeout, pod.Ref, reason)
		}
	}
}

func askToEvict(ctx context.Context, c *client.Client, pod Pod, gracePeriod int) error {
	options := map[string]any{"preconditions": map[string]any{"uid": string(pod.uid)}}
	if gracePeriod >= 0 {
		options["gracePeriodSeconds"] = int64(gracePeriod)
	}
	body, err := json.Marshal(map[string]any{
		"apiVersion": "policy/v1", "kind": "Eviction", "metadata": map[string]any{"name": pod.Name}, "deleteOptions": options,
	})
	if err != nil {
		return err
	}
	// The client's own retries would hide the budget's refusal until the time is up.
	return c.REST().Post().AbsPath("/api/v1/namespaces", pod.Namespace, "pods", pod.Name, "eviction").
		SetHeader("Content-Type", "application/json").Body(body).MaxRetries(0).Do(ctx).Error()
}
