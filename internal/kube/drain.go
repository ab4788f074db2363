package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubectl/pkg/drain"
)

// Drain says how to empty a node.
type Drain struct {
	Node, PodSelector                       string
	Force, DeleteEmptyDir, IgnoreDaemonSets bool
	GracePeriod                             int
}

// drainLog passes on what the drain library says as progress, and keeps the latest message.
type drainLog struct {
	mu       sync.Mutex
	text     string
	progress func(string)
}

func (w *drainLog) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.text = strings.TrimSpace(string(p))
	w.progress(w.text)
	return len(p), nil
}

func (c *Client) drainer(ctx context.Context, d Drain, messages io.Writer) (*drain.Helper, error) {
	clientset, err := kubernetes.NewForConfigAndClient(c.config.rest, c.http)
	return &drain.Helper{
		Ctx: ctx, Client: clientset, Force: d.Force, GracePeriodSeconds: d.GracePeriod, IgnoreAllDaemonSets: d.IgnoreDaemonSets,
		DeleteEmptyDirData: d.DeleteEmptyDir, PodSelector: d.PodSelector, Timeout: c.Timeout, Out: io.Discard, ErrOut: messages,
		EvictErrorRetryDelay: time.Second, ChunkSize: pageSize,
	}, err
}

// PodsToDrain lists the pods that a drain would evict, or says which of them forbid it.
func (c *Client) PodsToDrain(ctx context.Context, d Drain) ([]corev1.Pod, error) {
	return retry(ctx, c, Ref{Kind: "Node", Name: d.Node}, func(ctx context.Context) ([]corev1.Pod, error) {
		helper, err := c.drainer(ctx, d, io.Discard)
		if err != nil {
			return nil, err
		}
		list, errs := helper.GetPodsForDeletion(d.Node)
		if err := errors.Join(errs...); err != nil && isTransient(err) {
			return nil, err
		} else if err != nil {
			return nil, errors.New(strings.NewReplacer("--force", "force = true", "--delete-emptydir-data", "delete_emptydir_data = true",
				"--ignore-daemonsets", "ignore_daemonsets = true").Replace(err.Error()))
		}
		return slices.DeleteFunc(list.Pods(), func(pod corev1.Pod) bool {
			p, found := c.predicted(podRef(pod))
			return found && p.object == nil
		}), nil
	})
}

func podRef(pod corev1.Pod) Ref { return Ref{"v1", "Pod", pod.Namespace, pod.Name} }

// Evict empties a cordoned node, honouring disruption budgets.
func (c *Client) Evict(ctx context.Context, d Drain) error {
	pods, err := c.PodsToDrain(ctx, d)
	if err != nil {
		return err
	}
	if c.Predictions != nil {
		for _, pod := range pods {
			c.predict(prediction{ref: podRef(pod)})
		}
		return nil
	}
	messages := &drainLog{progress: c.Progress}
	helper, err := c.drainer(ctx, d, messages)
	if err == nil {
		err = helper.DeleteOrEvictPods(pods)
	}
	if err != nil {
		return fmt.Errorf("cannot drain %s: %w. %s", d.Node, err, messages.text)
	}
	return nil
}
