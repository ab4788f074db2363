package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/runner/runner/internal/pause"
)

// Goal is what to wait for. The zero value is readiness.
type Goal struct {
	Absent bool
	// Condition is "Type" or "Type=Status". It, or any one of Fields, is enough.
	Condition string
	// Fields and FailFields map a dotted path to a value.
	Fields, FailFields map[string]string
	// Selector picks objects by label, when the Ref has no name. At least one must exist.
	Selector string
}

func firstField(o *Object, wanted map[string]string) (found bool, seen []string) {
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		current := at(o.Object, strings.Split(path, ".")...)
		if current == nil {
			seen = append(seen, path+" is not set")
			continue
		}
		if seen = append(seen, fmt.Sprintf("%s is %v", path, current)); fmt.Sprint(current) == wanted[path] {
			return true, seen[len(seen)-1:]
		}
	}
	return false, seen
}

// reached says whether o is there, and if not why. An error means that it never will be.
func (g Goal) reached(o *Object) (done bool, reason string, err error) {
	switch {
	case o == nil:
		return g.Absent, "it does not exist", nil
	case g.Absent:
		return false, fmt.Sprintf("it still exists, with the finalizers %v", o.GetFinalizers()), nil
	}
	if failed, seen := firstField(o, g.FailFields); failed {
		return false, "", fmt.Errorf("%s failed: %s", RefOf(o), strings.TrimSuffix(seen[0]+": "+textAt(o.Object, "status", "reason")+textAt(o.Object, "status", "message"), ": "))
	}
	if g.Condition == "" && len(g.Fields) == 0 {
		return ready(o)
	}
	if observed, ok := at(o.Object, "status", "observedGeneration").(int64); ok && observed < o.GetGeneration() {
		return false, "its controller has not seen the latest change", nil
	}
	done, reasons := firstField(o, g.Fields)
	if g.Condition != "" {
		met, why := hasCondition(o, g.Condition)
		done, reasons = done || met, append(reasons, why)
	}
	return done, strings.Join(reasons, ", "), nil
}

func hasCondition(o *Object, condition string) (bool, string) {
	name, want, _ := strings.Cut(condition, "=")
	for _, c := range listAt(o.Object, "status", "conditions") {
		if strings.EqualFold(textAt(c, "type"), name) {
			return strings.EqualFold(textAt(c, "status"), cmp.Or(want, "True")),
				strings.TrimSpace(fmt.Sprintf("%s is %s %s %s", name, textAt(c, "status"), textAt(c, "reason"), textAt(c, "message")))
		}
	}
	return false, "it has no condition " + name
}

func ready(o *Object) (bool, string, error) {
	result, err := status.Compute(o)
	if err != nil {
		return false, "", err
	}
	if result.Status == status.FailedStatus && o.GetKind() == "Job" {
		return false, "", fmt.Errorf("%s failed: %s", RefOf(o), result.Message)
	}
	// kstatus takes these for ready as soon as they exist or have started.
	if condition, ok := map[string]string{"APIService": "Available", "Job": "Complete"}[o.GetKind()]; ok {
		met, why := hasCondition(o, condition)
		return met, why, nil
	}
	return result.Status == status.CurrentStatus, result.Message, nil
}

// progress judges a set of objects, and returns the first that is not there yet.
func (g Goal) progress(objects map[string]*Object) (done bool, laggard *Object, reason string, err error) {
	if len(objects) == 0 {
		done, reason, err = g.reached(nil)
		return done, nil, reason, err
	}
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		if done, reason, err = g.reached(objects[key]); !done {
			return false, objects[key], reason, err
		}
	}
	return true, nil, "", nil
}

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
		if done, laggard, reason, err = goal.progress(objects); !done && reason != previous {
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
		if objects[RefOf(o).Identity()] = o; event.Type == watch.Deleted {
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
		for _, container := range append(listAt(pod.Object, "status", "initContainerStatuses"), listAt(pod.Object, "status", "containerStatuses")...) {
			if waiting := mapAt(container, "state", "waiting"); waiting != nil {
				troubles = append(troubles, strings.TrimSpace(fmt.Sprintf("; pod %s: %s %s", pod.GetName(), textAt(waiting, "reason"), textAt(waiting, "message"))))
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
