// Package wait tells whether objects are ready or meet a condition, and waits until they do.
package wait

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// Reached looks once.
func Reached(ctx context.Context, c *client.Client, ref kube.Ref, goal Goal) (bool, error) {
	verdicts := map[string]verdict{}
	err := c.Each(ctx, ref, goal.Selector, "", func(o *kube.Object) { verdicts[kube.RefOf(o).Identity()] = goal.judge(o) })
	done, _, _, _ := goal.progress(verdicts)
	return done && err == nil, err
}

var errTimedOut = errors.New("timed out")

// For watches until the goal is reached. When time runs out, the error says what held it up.
func For(ctx context.Context, c *client.Client, ref kube.Ref, goal Goal) error {
	limited, cancel := context.WithTimeoutCause(ctx, max(c.Timeout, time.Second), errTimedOut)
	defer cancel()
	var laggard kube.Ref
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
		done, err := watchOnce(limited, c, ref, goal, judge)
		if errors.Is(err, client.ErrNoKind) {
			done, err = judge(nil)
		}
		if done {
			return err
		}
		if err != nil && limited.Err() == nil && !client.IsTransient(err) {
			return explained(ctx, c, laggard, err)
		}
		if pause.For(limited, delay) != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if laggard.Name != "" {
		ref = laggard
		reason += Explain(ctx, c, laggard)
	}
	return fmt.Errorf("timed out after %s waiting for %s: %s", c.Timeout, ref, reason)
}

func explained(ctx context.Context, c *client.Client, failed kube.Ref, err error) error {
	if failed.Name == "" {
		return err
	}
	return fmt.Errorf("%w%s", err, Explain(ctx, c, failed))
}

func watchOnce(ctx context.Context, c *client.Client, ref kube.Ref, goal Goal, judge func(map[string]verdict) (bool, error)) (bool, error) {
	api, located, err := c.Locate(ctx, ref)
	if err != nil {
		return false, err
	}
	options := metav1.ListOptions{LabelSelector: goal.Selector}
	if ref.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector("metadata.name", ref.Name).String()
	}
	objects := map[string]verdict{}
	version, err := c.EachListed(ctx, api, located, options, func(o *kube.Object) { objects[kube.RefOf(o).Identity()] = goal.judge(o) })
	if apierrors.IsNotFound(err) {
		return false, client.ErrNoKind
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
		o, ok := event.Object.(*kube.Object)
		if !ok || event.Type == watch.Error {
			break
		}
		objects[kube.RefOf(o).Identity()] = goal.judge(o)
		if event.Type == watch.Deleted {
			delete(objects, kube.RefOf(o).Identity())
		}
		if done, err := judge(objects); done || err != nil {
			return done, err
		}
	}
	return false, nil
}

// Unready returns the applied objects that were not ready when last seen.
func Unready(changes []*kube.Change) []kube.Ref {
	var refs []kube.Ref
	for _, change := range changes {
		isOver := change.Ref.IsJob() && change.After == nil
		if !isOver && !(Goal{}).HoldsFor(change.After) {
			refs = append(refs, change.Ref)
		}
	}
	return refs
}

// Ready waits for all refs at once.
func Ready(ctx context.Context, c *client.Client, refs []kube.Ref) error {
	return client.InParallel(refs, func(_ int, ref kube.Ref) error {
		if err := For(ctx, c, ref, Goal{}); err != nil || ref.Kind != "APIService" {
			return err
		}
		return discovered(ctx, c, ref)
	})
}

// Established waits until a CRD's kind is served.
func Established(ctx context.Context, c *client.Client, crd kube.Ref) error {
	return For(ctx, c, crd, Goal{Condition: "Established"})
}
