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

	"github.com/runner/runner/internal/pause"
)

// Reached looks once.
func (c *Client) Reached(ctx context.Context, ref Ref, goal Goal) (bool, error) {
	objects, err := c.Find(ctx, ref, goal.Selector, "")
	done, _, _, _ := goal.progress(byName(objects))
	return done && err == nil, err
}

// Find returns the object that ref names or, without a name, those that the selectors pick.
func (c *Client) Find(ctx context.Context, ref Ref, labels, fields string) ([]*Object, error) {
	if ref.Name == "" {
		return c.List(ctx, ref, labels, fields)
	}
	o, err := c.Get(ctx, ref)
	if o == nil {
		return nil, err
	}
	return []*Object{o}, err
}

func byName(objects []*Object) map[string]*Object {
	named := map[string]*Object{}
	for _, o := range objects {
		named[RefOf(o).Identity()] = o
	}
	return named
}

var errTimedOut = errors.New("timed out")

// Wait watches until the goal is reached. When time runs out, the error says what held it up.
func (c *Client) Wait(ctx context.Context, ref Ref, goal Goal) error {
	limited, cancel := context.WithTimeoutCause(ctx, max(c.Timeout, time.Second), errTimedOut)
	defer cancel()
	var laggard *Object
	reason := "the server did not answer"
	judge := func(objects map[string]*Object) (done bool, err error) {
		previous := reason
		done, laggard, reason, err = goal.progress(objects)
		if !done && reason != previous {
			c.Progress(fmt.Sprintf("waiting for %s: %s", ref, reason))
		}
		return done, err
	}
	// A watch that ends or expires starts again from a fresh list.
	for delay := 20 * time.Millisecond; ; delay = min(2*delay, time.Second) {
		done, err := c.watchOnce(limited, ref, goal.Selector, judge)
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
	if laggard != nil {
		ref, reason = RefOf(laggard), reason+c.podTrouble(ctx, laggard)
	}
	return fmt.Errorf("timed out after %s waiting for %s: %s", c.Timeout, ref, reason)
}

func (c *Client) watchOnce(ctx context.Context, ref Ref, selector string, judge func(map[string]*Object) (bool, error)) (bool, error) {
	api, located, err := c.locate(ctx, ref)
	if err != nil {
		return false, err
	}
	options := metav1.ListOptions{LabelSelector: selector}
	if ref.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", ref.Name).String()
	}
	list, err := retry(ctx, c, located, func(ctx context.Context) (*unstructured.UnstructuredList, error) { return api.List(ctx, options) })
	if apierrors.IsNotFound(err) {
		return false, ErrNoKind
	} else if err != nil {
		return false, err
	}
	objects := map[string]*Object{}
	for i := range list.Items {
		objects[RefOf(&list.Items[i]).Identity()] = &list.Items[i]
	}
	if done, err := judge(objects); done || err != nil {
		return done, err
	}
	options.ResourceVersion = list.GetResourceVersion()
	watcher, err := api.Watch(ctx, options)
	if apierrors.IsForbidden(err) {
		return false, fmt.Errorf("%s: %w", located, err)
	} else if err != nil {
		return false, nil
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		o, ok := event.Object.(*Object)
		if !ok || event.Type == watch.Error {
			break
		}
		objects[RefOf(o).Identity()] = o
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
func (c *Client) podTrouble(ctx context.Context, owner *Object) string {
	pods := []*Object{owner}
	if selector, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "selector", "matchLabels"); len(selector) > 0 {
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		pods, _ = c.List(ctx, Ref{APIVersion: "v1", Kind: "Pod", Namespace: owner.GetNamespace()}, labels.Set(selector).String(), "")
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
	return each(refs, func(_ int, ref Ref) error { return c.Wait(ctx, ref, Goal{}) })
}
