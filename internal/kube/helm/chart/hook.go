package chart

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/kube"
)

const hookAnnotation = "helm.sh/hook"

// Event is a moment at which hooks run.
type Event string

// The events. Only the helm program runs tests.
const (
	PreInstall   Event = "pre-install"
	PostInstall  Event = "post-install"
	PreUpgrade   Event = "pre-upgrade"
	PostUpgrade  Event = "post-upgrade"
	PreDelete    Event = "pre-delete"
	PostDelete   Event = "post-delete"
	PreRollback  Event = "pre-rollback"
	PostRollback Event = "post-rollback"
)

// DeletePolicy is a moment at which a hook's object is deleted.
type DeletePolicy string

// The delete policies.
const (
	BeforeCreation DeletePolicy = "before-hook-creation"
	OnSuccess      DeletePolicy = "hook-succeeded"
	OnFailure      DeletePolicy = "hook-failed"
)

// Hook is an object that is made at certain events, and is no member of the release.
type Hook struct{ *kube.Object }

func (h Hook) list(annotation string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(h.GetAnnotations()[annotation], ",", " ")))
}

// RunsAt reports whether the hook runs at any of the events.
func (h Hook) RunsAt(events ...Event) bool {
	return slices.ContainsFunc(h.list(hookAnnotation), func(name string) bool { return slices.Contains(events, Event(name)) })
}

// everRuns is false, as in Helm, also for a hook that names an event which Helm does not know.
func (h Hook) everRuns() bool {
	ours := []Event{PreInstall, PostInstall, PreUpgrade, PostUpgrade, PreDelete, PostDelete, PreRollback, PostRollback}
	known := append([]Event{"test", "test-success"}, ours...)
	isUnknown := func(name string) bool { return !slices.Contains(known, Event(name)) }
	return h.RunsAt(ours...) && !slices.ContainsFunc(h.list(hookAnnotation), isUnknown)
}

// Has reports whether the hook has a delete policy. One that names none is deleted before it is made again.
func (h Hook) Has(policy DeletePolicy) bool {
	policies := h.list("helm.sh/hook-delete-policy")
	return slices.Contains(policies, string(policy)) || len(policies) == 0 && policy == BeforeCreation
}

func (h Hook) weight() int {
	weight, _ := strconv.Atoi(h.GetAnnotations()["helm.sh/hook-weight"])
	return weight
}

func sortHooks(hooks []Hook) {
	slices.SortStableFunc(hooks, func(a, b Hook) int {
		return cmp.Or(cmp.Compare(a.weight(), b.weight()), strings.Compare(a.GetName(), b.GetName()))
	})
}
