package node

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube/client"
)

// Request asks once for each pod to go, as Ansible's drain does, and waits for none. A budget's refusal is an error.
// With bypassBudgets it deletes the pods.
func (d Drain) Request(ctx context.Context, c *client.Client, pods []Pod, bypassBudgets bool) error {
	if err := c.TakeLease(ctx); err != nil {
		return err
	}
	return client.InParallel(pods, func(_ int, pod Pod) error {
		if err := client.IgnoreMissing(d.request(ctx, c, pod, bypassBudgets)); err != nil {
			return fmt.Errorf("cannot drain %s: %s: %w", d.Node, pod.Ref, err)
		}
		return nil
	})
}

func (d Drain) request(ctx context.Context, c *client.Client, pod Pod, bypassBudgets bool) error {
	if c.InCheckMode() {
		c.Predict(client.Prediction{Ref: pod.Ref, Unknown: true})
		return nil
	}
	if !bypassBudgets {
		return askToEvict(ctx, c, pod, d.GracePeriod)
	}
	api, _, err := c.Locate(ctx, pod.Ref)
	if err != nil {
		return err
	}
	options := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(pod.uid))}
	if d.GracePeriod >= 0 {
		options.GracePeriodSeconds = new(int64(d.GracePeriod))
	}
	return api.Delete(ctx, pod.Name, options)
}

// IsGone reports whether this life of the pod is over.
func (pod Pod) IsGone(ctx context.Context, c *client.Client) (bool, error) {
	live, err := c.Get(ctx, pod.Ref)
	return err == nil && (live == nil || live.GetUID() != pod.uid), err
}
