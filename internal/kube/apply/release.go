package apply

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/record"
)

// A release's objects are applied under Helm's field manager. Under another, the helm program would
// meet conflicts when it upgrades or rolls back, and would not remove the fields that a revision drops.
const helmManager = "helm"

// How Helm marks an object as a release's.
const (
	managedByLabel      = "app.kubernetes.io/managed-by"
	releaseAnnotation   = "meta.helm.sh/release-name"
	namespaceAnnotation = "meta.helm.sh/release-namespace"
)

// Revision is what a release knows about the objects that its set is about to apply.
type Revision struct {
	// Unaltered says that they are just those that the deployed revision has applied.
	Unaltered bool
	// DoneJobs holds the identities of Jobs that have run with this chart and these values.
	DoneJobs map[string]bool
	// Replace allows deleting an object to change an immutable field, and ReplaceHint tells the user how to allow that.
	Replace     bool
	ReplaceHint string
	// HookMayMakeRoom says that a hook runs first, which may delete such an object.
	HookMayMakeRoom bool
}

// Marked returns o as a member of the release.
func Marked(o *kube.Object, name, namespace string) *kube.Object {
	o = kube.WithMetadata(o, "labels", managedByLabel, "Helm")
	o = kube.WithMetadata(o, "annotations", releaseAnnotation, name)
	return kube.WithMetadata(o, "annotations", namespaceAnnotation, namespace)
}

// SameButForOwner reports whether two objects differ only in how they name their owner.
func SameButForOwner(a, b *kube.Object) bool {
	evened := func(o *kube.Object) *kube.Object {
		return kube.WithMetadata(Marked(o, "", ""), "labels", record.PartOfLabel, "")
	}
	return kube.SameUserFields(evened(a), evened(b))
}

// releaseOf returns the namespace and name of the release that o is marked with, or "".
func releaseOf(o *kube.Object) string {
	name := kube.TextAt(o.Object, "metadata", "annotations", releaseAnnotation)
	if name == "" {
		return ""
	}
	return kube.TextAt(o.Object, "metadata", "annotations", namespaceAnnotation) + "/" + name
}

// HasOwner reports whether a live object is some role's or release's.
func HasOwner(live *kube.Object) bool {
	return releaseOf(live) != "" || live.GetLabels()[record.PartOfLabel] != ""
}

func (set *Set) isRelease() bool { return set != nil && set.Release }

// HasMember reports whether a live object is the release's: by Helm's marks, or by the label that goes with a record of it.
func (set *Set) HasMember(live *kube.Object) bool {
	if label := live.GetLabels()[record.PartOfLabel]; label != "" && SetByManifest(live, "labels", record.PartOfLabel) {
		return label == set.SetID()
	}
	return releaseOf(live) == set.ID+"/"+set.Name
}

// claimForRelease decides what to do about the live object, or the lack of one.
func (set *Set) claimForRelease(change *objectChange) error {
	live := change.Live
	switch {
	case live == nil:
		change.leftAlone = set.Revision.DoneJobs[change.Ref.Identity()] && hasTimeToLive(change.desired)
		return nil
	case change.desired.GetAnnotations()[directive.Shared] == "true":
		return nil
	case set.HasMember(live):
		change.transfer.managers = formerManagers(live)
		return nil
	case change.Ref.IsCore("Namespace"):
		borrow(change)
		return nil
	case change.Ref.IsCRD() && isChartsCRD(live):
		set.shareCRD(change)
		return nil
	}
	change.Borrowed = change.Ref.IsCRD() && !set.TakeOver
	if err := set.takeFromOthers(change); err != nil {
		return err
	}
	change.transfer.managers = append(change.transfer.managers, formerManagers(live)...)
	return nil
}

func hasTimeToLive(job *kube.Object) bool {
	return kube.At(job.Object, "spec", "ttlSecondsAfterFinished") != nil
}

// formerManagers returns those that have applied a release's object before: Helm 3, which sends no apply, and a record's owner.
func formerManagers(live *kube.Object) (names []string) {
	for entry, fields := range managersOf(live) {
		if isHelms(entry) && !isManager(helmManager)(entry) || setsRecordLabel(entry, fields) {
			names = append(names, entry.Manager)
		}
	}
	return names
}

func setsRecordLabel(entry metav1.ManagedFieldsEntry, fields fieldSet) bool {
	return isOurs(entry) && kube.At(fields, "f:metadata", "f:labels", "f:"+record.PartOfLabel) != nil
}

// isChartsCRD reports whether some release or role has applied a CRD, and not another tool.
func isChartsCRD(live *kube.Object) bool {
	for entry := range managersOf(live) {
		if isHelms(entry) {
			return true
		}
	}
	return live.GetLabels()[record.PartOfLabel] != ""
}

// isHelms also knows a program called helm3, since Helm takes its field manager from its file's name.
func isHelms(entry metav1.ManagedFieldsEntry) bool {
	return strings.TrimRight(entry.Manager, "0123456789.-_v") == helmManager && entry.Subresource == ""
}

// shareCRD lets several releases bring one CRD. Each writes it only when its own chart changes, or they would take turns for ever.
func (set *Set) shareCRD(change *objectChange) {
	if HasOwner(change.Live) && !set.TakeOver {
		borrow(change)
	} else {
		change.transfer.managers = formerManagers(change.Live)
	}
	change.leftAlone = set.Revision.Unaltered && coversCRD(change.Live, change.desired)
}

// borrow leaves the marks of ownership as the live object has them.
func borrow(change *objectChange) {
	change.Borrowed = true
	for _, mark := range [][2]string{{"labels", managedByLabel}, {"annotations", releaseAnnotation}, {"annotations", namespaceAnnotation}} {
		section, name := mark[0], mark[1]
		entries := kube.MapAt(change.desired.Object, "metadata", section)
		delete(entries, name)
		if text := kube.TextAt(change.Live.Object, "metadata", section, name); text != "" {
			change.desired = kube.WithMetadata(change.desired, section, name, text)
		} else if len(entries) == 0 {
			delete(kube.MapAt(change.desired.Object, "metadata"), section)
		}
	}
}

// isAsDeployed is isUpToDate for a manifest that is known to be the one applied last, by runner or by any version of Helm.
func isAsDeployed(change *objectChange) bool {
	ref := change.Ref
	c := comparison{sameShape: true, dropsNothing: true, plainData: ref.IsCore("ConfigMap") || ref.IsCore("Secret")}
	return c.matches(change.desired.Object, change.Live.Object, managed(change.Live, isHelms), managed(change.Live, isAnyone), nil)
}

// AsRecorded returns a live object with just the fields that were applied together with a record's label; nil if there are none.
func AsRecorded(live *kube.Object) *kube.Object {
	var owned fieldSet
	for entry, fields := range managersOf(live) {
		if setsRecordLabel(entry, fields) {
			owned = mergeSets(owned, copyOf(fields))
		}
	}
	if owned == nil {
		return nil
	}
	o := kube.UserFields(&kube.Object{Object: kube.MapAt(ownedPart(live.Object, owned))})
	delete(kube.MapAt(o.Object, "metadata", "labels"), record.PartOfLabel)
	o.SetGroupVersionKind(live.GroupVersionKind())
	o.SetNamespace(live.GetNamespace())
	o.SetName(live.GetName())
	return o
}

func ownedPart(data any, owned fieldSet) any {
	if len(owned) == 0 {
		return data
	}
	if items, isList := data.([]any); isList {
		part := []any{}
		for _, item := range items {
			if key := itemKey(owned, item, item); key != "" {
				part = append(part, ownedPart(item, kube.MapAt(owned, key)))
			}
		}
		return part
	}
	part := map[string]any{}
	for name, inner := range kube.MapAt(data) {
		if _, isOwned := owned["f:"+name]; isOwned {
			part[name] = ownedPart(inner, kube.MapAt(owned, "f:"+name))
		}
	}
	return part
}
