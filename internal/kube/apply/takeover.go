package apply

import (
	"errors"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/record"
)

// errBlocked marks what stops a role before its first write.
var errBlocked = errors.New("stands in the way")

func (set *Set) blocked(ref kube.Ref, reason string) error {
	if set.TakeOver {
		return nil
	}
	return fmt.Errorf("%s %w: %s. To take it over, set kube_take_over: [%s]", ref, errBlocked, reason, set.Name)
}

// claim marks the desired object as the role's, and decides what to do about a live one that is not.
func (set *Set) claim(change *objectChange) error {
	if set == nil {
		return nil
	}
	if set.Release {
		return set.claimForRelease(change)
	}
	ref, live := change.Ref, change.Live
	owner := ""
	if live != nil {
		owner = live.GetLabels()[record.PartOfLabel]
	}
	shared := ref.IsCore("Namespace") || ref.IsCRD() || change.desired.GetAnnotations()[directive.Shared] == "true"
	label := set.SetID()
	if shared && owner != "" {
		label = owner
	}
	_ = unstructured.SetNestedField(change.desired.Object, label, "metadata", "labels", record.PartOfLabel)
	switch {
	case live == nil:
		return nil
	case ref.IsCore("Namespace"):
		shareNamespace(change)
		return nil
	case owner == label:
		return nil
	}
	return set.takeFromOthers(change)
}

// shareNamespace drops no label, since other roles may have set it under the same field manager, and claims no Namespace that was there.
func shareNamespace(change *objectChange) {
	ours := kube.MapAt(managed(change.Live, isManager(change.manager)), "f:metadata", "f:labels")
	labels := kube.MapAt(change.desired.Object, "metadata", "labels")
	for key, text := range change.Live.GetLabels() {
		if ours["f:"+key] != nil && labels[key] == nil {
			labels[key] = text
		}
	}
	if change.Live.GetLabels()[record.PartOfLabel] == "" {
		delete(labels, record.PartOfLabel)
	}
}

// takeFromOthers decides on a live object that is not the set's.
func (set *Set) takeFromOthers(change *objectChange) error {
	ref, live := change.Ref, change.Live
	takesCRDs := set.Release && set.TakeOver
	if ref.IsCRD() && !takesCRDs && coversCRD(live, change.desired) {
		change.leftToOwner = true
		return nil
	}
	change.transfer.managers = installers(live)
	switch {
	case ref.IsCRD():
		return set.blocked(ref, "another tool installed it, and it lacks fields that this version needs")
	case live.GetLabels()[record.PartOfLabel] != "":
		return set.blocked(ref, "another role or ApplySet owns it")
	case set.Release && releaseOf(live) != "":
		return set.blocked(ref, "the release "+releaseOf(live)+" owns it")
	case releaseOf(live) != "" || live.GetLabels()[managedByLabel] == "Helm":
		return set.blocked(ref, "Helm owns it")
	}
	if running, wanted := otherMinor(live, change.desired); running != "" {
		return set.blocked(ref, fmt.Sprintf("it runs %s, another minor version than %s", running, wanted))
	}
	return nil
}

func (set *Set) allowReplace(change *objectChange, cause error) error {
	ref, reason := change.Ref, "an immutable field differs"
	if causes := client.CausesOf(cause); len(causes) > 0 && causes[0].Field != "" {
		reason = "the immutable field " + causes[0].Field + " differs"
	}
	switch {
	case set == nil:
		return cause
	case ref.IsJob() && set.owns(change.Live):
		return nil // running it again is the only way to change a Job
	case ref.HoldsData():
		return fmt.Errorf("%s %w: %s, and a %s is never replaced", ref, errBlocked, reason, ref.Kind)
	case !set.Release:
		return set.blocked(ref, reason+", so it would have to be replaced")
	case set.Revision.Replace:
		return nil
	case set.Revision.HookMayMakeRoom:
		change.Reason = reason + ", so the upgrade fails unless a hook deletes it"
		return nil
	}
	return fmt.Errorf("%s %w: %s, so it would have to be deleted and made again. %s", ref, errBlocked, reason, set.Revision.ReplaceHint)
}

func (set *Set) owns(live *kube.Object) bool {
	if set.Release {
		return set.HasMember(live)
	}
	return live.GetLabels()[record.PartOfLabel] == set.SetID()
}

var minorOfTag = regexp.MustCompile(`:v?(\d+\.\d+)(?:[.-][^/:@]*)?(?:@.*)?$`)

// otherMinor returns the images of a workload's main container, if their tags name different minor versions.
func otherMinor(live, desired *kube.Object) (running, wanted string) {
	image := func(o *kube.Object) (string, []string) {
		containers := append(kube.ListAt(o.Object, "spec", "template", "spec", "containers"), nil)
		name := kube.TextAt(containers[0], "image")
		return name, minorOfTag.FindStringSubmatch(name)
	}
	running, have := image(live)
	wanted, want := image(desired)
	if have == nil || want == nil || have[1] == want[1] {
		return "", ""
	}
	return running, wanted
}
