package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/runner/runner/internal/concurrent/pause"
)

// Reached looks once.
func (c *Client) Reached(ctx context.Context, ref Ref, goal Goal) (bool, error) {
	verdicts := map[string]verdict{}
	err := c.Each(ctx, ref, goal.Selector, "", func(o *Object) { verdicts[RefOf(o).Identity()] = goal.judge(o) })
	done, _, _, _ := goal.progress(verdicts)
	return done && err == nil, err
}

var errTimedOut = errors.New("timed out")

// Wait watches until the goal is reached. When time runs out, the error says what held it up.
func (c *Client) Wait(ctx context.Context, ref Ref, goal Goal) error {
	limited, cancel := context.WithTimeoutCause(ctx, max(c.Timeout, time.Second), errTimedOut)
	defer cancel()
	var laggard Ref
	reason := "the server did not answer"
	judge := func(objects map[string]verdict) (done bool, err error) {
		previous := reason
		done, laggard, reason, err = goal.progress(objects)
		if !done && reason != previous {
			c.Progress(fmt.Sprintf("waiting for %s: %s", ref, reason))
		}
		return done, err
	}
	// A watch that ends or expires starts again from a fresh list.
	for delay := 20 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		done, err := c.watchOnce(limited, ref, goal, judge)
		if errors.Is(err, ErrNoKind) {
			done, err = judge(nil)
		}
		if done || err != nil && limited.Err() == nil && !isTransient(err) {
			return err
		}
		if err := pause.For(limited, delay); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			break
		}
	}
	if laggard.Name != "" {
		ref, reason = laggard, reason+c.podTrouble(ctx, laggard)
	}
	return fmt.Errorf("timed out after %s waiting for %s: %s", c.Timeout, ref, reason)
}

func (c *Client) watchOnce(ctx context.Context, ref Ref, goal Goal, judge func(map[string]verdict) (bool, error)) (bool, error) {
	api, located, err := c.locate(ctx, ref)
	if err != nil {
		return false, err
	}
	options := metav1.ListOptions{LabelSelector: goal.Selector}
	if ref.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", ref.Name).String()
	}
	objects := map[string]verdict{}
	version, err := c.eachListed(ctx, api, located, options, func(o *Object) { objects[RefOf(o).Identity()] = goal.judge(o) })
	if apierrors.IsNotFound(err) {
		return false, ErrNoKind
	}
	if err != nil {
		return false, err
	}
	if done, err := judge(objects); done || err != nil {
		return done, err
	}
	options.ResourceVersion = version
	watcher, err := api.Watch(ctx, options)
	if apierrors.IsForbidden(err) {
		return false, fmt.Errorf("%s: %w", located, err)
	}
	if err != nil {
		return false, nil
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		o, ok := event.Object.(*Object)
		if !ok || event.Type == watch.Error {
			break
		}
		objects[RefOf(o).Identity()] = goal.judge(o)
		if event.Type == watch.Deleted {
			delete(objects, RefOf(o).Identity())
		}
		if done, err := judge(objects); done || err != nil {
			return done, err
		}
	}
	return false, nil
}

// podTrouble says why a workload's pods are not running, if they say.
func (c *Client) podTrouble(ctx context.Context, ref Ref) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	owner, _ := c.Get(ctx, ref)
	if owner == nil {
		return ""
	}
	pods := []*Object{owner}
	if selector, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
		pods = nil
		_ = c.Each(ctx, Ref{APIVersion: "v1", Kind: "Pod", Namespace: ref.Namespace}, labels.Set(selector).String(), "",
			func(pod *Object) { pods = append(pods, pod) })
	}
	var troubles []string
	for _, pod := range pods {
		if scheduled, why := hasCondition(pod, "PodScheduled=False"); scheduled {
			troubles = append(troubles, fmt.Sprintf("; pod %s: %s", pod.GetName(), why))
		}
		for _, container := range append(listAt(pod.Object, "status", "initContainerStatuses"),
			listAt(pod.Object, "status", "containerStatuses")...) {
			if waiting := mapAt(container, "state", "waiting"); waiting != nil {
				troubles = append(troubles,
					strings.TrimSpace(fmt.Sprintf("; pod %s: %s %s", pod.GetName(), textAt(waiting, "reason"), textAt(waiting, "message"))))
			}
		}
	}
	return strings.Join(troubles[:min(len(troubles), 5)], "")
}

// Unready returns the applied objects that were not ready when last seen.
func Unready(changes []*Change) []Ref {
	var refs []Ref
	for _, change := range changes {
		if done, _, _ := (Goal{}).reached(change.after); !done {
			refs = append(refs, change.Ref)
		}
	}
	return refs
}

// WaitReady waits for all refs at once.
func (c *Client) WaitReady(ctx context.Context, refs []Ref) error {
	return each(refs, func(_ int, ref Ref) error {
		if err := c.Wait(ctx, ref, Goal{}); err != nil || ref.Kind != "APIService" {
			return err
		}
		return c.waitDiscovered(ctx, ref)
	})
}
