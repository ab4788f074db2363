package wait

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// How much of each is shown.
const (
	shownPods     = 2
	shownEvents   = 5
	shownLogLines = 15
)

// Explain returns lines to append to the failure of an object: its events, and the state, events and last log lines of its pods.
// What cannot be read is left out, so that it never hides the failure itself.
func Explain(ctx context.Context, c *client.Client, ref kube.Ref) string {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	c = c.Quiet()
	owner, _ := c.Get(ctx, ref)
	if owner == nil {
		return ""
	}
	var lines []string
	if !ref.IsCore("Pod") {
		lines = eventsOf(ctx, c, owner)
	}
	pods := slices.DeleteFunc(podsOf(ctx, c, owner), Goal{Condition: "Ready"}.HoldsFor)
	slices.SortStableFunc(pods, func(a, b *kube.Object) int { return b.GetCreationTimestamp().Compare(a.GetCreationTimestamp().Time) })
	for _, pod := range pods[:min(len(pods), shownPods)] {
		lines = slices.Concat(lines, stateOf(pod), eventsOf(ctx, c, pod), logsOf(ctx, c, pod))
	}
	return strings.Join(append([]string{""}, lines...), "\n  ")
}

func podsOf(ctx context.Context, c *client.Client, owner *kube.Object) (pods []*kube.Object) {
	if kube.RefOf(owner).IsCore("Pod") {
		return []*kube.Object{owner}
	}
	selector, _, _ := unstructured.NestedStringMap(owner.Object, "spec", "selector", "matchLabels")
	if len(selector) == 0 {
		return nil
	}
	all := kube.Ref{APIVersion: "v1", Kind: "Pod", Namespace: owner.GetNamespace()}
	collect := func(pod *kube.Object) { pods = append(pods, pod) }
	_ = c.Each(ctx, all, labels.Set(selector).String(), "", collect)
	if pods == nil && owner.GetKind() == "Job" {
		_ = c.Each(ctx, all, "job-name="+owner.GetName(), "", collect)
	}
	return pods
}

func containersOf(pod *kube.Object) []any {
	return slices.Concat(kube.ListAt(pod.Object, "status", "initContainerStatuses"), kube.ListAt(pod.Object, "status", "containerStatuses"))
}

func stateOf(pod *kube.Object) (lines []string) {
	add := func(words ...string) {
		lines = append(lines, "pod "+pod.GetName()+": "+strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	if unscheduled, why := hasCondition(pod, "PodScheduled=False"); unscheduled {
		add(why)
	}
	for _, container := range containersOf(pod) {
		if waiting := kube.MapAt(container, "state", "waiting"); waiting != nil {
			add(kube.TextAt(waiting, "reason"), kube.TextAt(waiting, "message"))
		}
		if ended := kube.MapAt(container, "state", "terminated"); ended != nil && ended["exitCode"] != int64(0) {
			add(kube.TextAt(container, "name"), fmt.Sprintf("exited with %v:", ended["exitCode"]), kube.TextAt(ended, "reason"),
				kube.TextAt(ended, "message"))
		}
	}
	return lines
}

func eventsOf(ctx context.Context, c *client.Client, o *kube.Object) (lines []string) {
	var events []*kube.Object
	about := fields.Set{"involvedObject.kind": o.GetKind(), "involvedObject.name": o.GetName()}.String()
	all := kube.Ref{APIVersion: "v1", Kind: "Event", Namespace: cmp.Or(o.GetNamespace(), "default")}
	_ = c.Each(ctx, all, "", about, func(event *kube.Object) {
		// An earlier object of the same name may have left some.
		if uid := kube.TextAt(event.Object, "involvedObject", "uid"); uid == "" || uid == string(o.GetUID()) {
			events = append(events, event)
		}
	})
	when := func(event *kube.Object) string {
		return cmp.Or(kube.TextAt(event.Object, "lastTimestamp"), kube.TextAt(event.Object, "eventTime"))
	}
	slices.SortStableFunc(events, func(a, b *kube.Object) int { return strings.Compare(when(a), when(b)) })
	for _, event := range events[max(0, len(events)-shownEvents):] {
		lines = append(lines, fmt.Sprintf("event of %s %s: %s: %s", strings.ToLower(o.GetKind()), o.GetName(),
			kube.TextAt(event.Object, "reason"), kube.TextAt(event.Object, "message")))
	}
	return lines
}

func logsOf(ctx context.Context, c *client.Client, pod *kube.Object) (lines []string) {
	for _, container := range containersOf(pod) {
		isWaiting := kube.At(container, "state", "waiting") != nil
		hasRun := !isWaiting || kube.At(container, "lastState", "terminated") != nil
		if kube.At(container, "ready") == true || !hasRun {
			continue
		}
		name := kube.TextAt(container, "name")
		text, err := c.REST().Get().AbsPath("/api/v1/namespaces", pod.GetNamespace(), "pods", pod.GetName(), "log").
			Param("container", name).Param("previous", strconv.FormatBool(isWaiting)).
			Param("tailLines", strconv.Itoa(shownLogLines)).Param("limitBytes", "16384").DoRaw(ctx)
		if err != nil || len(text) == 0 {
			continue
		}
		lines = append(lines, fmt.Sprintf("log of pod %s, container %s:", pod.GetName(), name))
		for line := range strings.Lines(string(text)) {
			lines = append(lines, "  "+strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}
