package kube

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// errBlocked marks what stops a role before its first write.
var errBlocked = errors.New("stands in the way")

func (set *ApplySet) blocked(ref Ref, reason string) error {
	if set.TakeOver {
		return nil
	}
	return fmt.Errorf("%s %w: %s. To take it over, set kube_take_over: [%s]", ref, errBlocked, reason, set.Name)
}

// claim marks the desired object as the role's, and decides what to do about a live one that is not.
func (set *ApplySet) claim(change *Change) error {
	if set == nil {
		return nil
	}
	ref := change.Ref
	live := change.live
	owner := ""
	if live != nil {
		owner = live.GetLabels()[partOfLabel]
	}
	shared := ref.isCore("Namespace") || ref.isCRD() || change.desired.GetAnnotations()[sharedAnnotation] == "true"
	label := set.setID()
	if shared && owner != "" {
		label = owner
	}
	_ = unstructured.SetNestedField(change.desired.Object, label, "metadata", "labels", partOfLabel)
	switch {
	case live == nil:
		return nil
	case ref.isCore("Namespace"):
		// Other roles may have labelled it too, under the same field manager, so no label is ever dropped.
		ours := mapAt(managed(live, isManager(change.manager)), "f:metadata", "f:labels")
		for key, text := range live.GetLabels() {
			if labels := mapAt(change.desired.Object, "metadata", "labels"); ours["f:"+key] != nil && labels[key] == nil {
				labels[key] = text
			}
		}
		if owner == "" {
			unstructured.RemoveNestedField(change.desired.Object, "metadata", "labels", partOfLabel)
		}
		return nil
	case owner == label:
		return nil
	case ref.isCRD() && (!set.Release || !set.TakeOver) && coversCRD(live, change.desired):
		change.foreign = true
		return nil
	}
	change.transfer.managers = installers(live)
	switch {
	case ref.isCRD():
		return set.blocked(ref, "another tool installed it, and it lacks fields that this version needs")
	case owner != "":
		return set.blocked(ref, "another role or ApplySet owns it")
	case live.GetAnnotations()["meta.helm.sh/release-name"] != "" || live.GetLabels()["app.kubernetes.io/managed-by"] == "Helm":
		return set.blocked(ref, "Helm owns it")
	}
	if running, wanted := otherMinor(live, change.desired); running != "" {
		return set.blocked(ref, fmt.Sprintf("it runs %s, another minor version than %s", running, wanted))
	}
	return nil
}

var immutableField = regexp.MustCompile(`is invalid: \[?([\w.\[\]]+):`)

func (set *ApplySet) allowReplace(change *Change, cause error) error {
	ref, reason := change.Ref, "an immutable field differs"
	if match := immutableField.FindStringSubmatch(cause.Error()); match != nil {
		reason = "the immutable field " + match[1] + " differs"
	}
	switch {
	case set == nil:
		return cause
	case ref.groupKind().String() == "Job.batch" && change.live.GetLabels()[partOfLabel] == set.setID():
		return nil // running it again is the only way to change a Job
	case ref.spared():
		return fmt.Errorf("%s %w: %s, and a %s is never replaced", ref, errBlocked, reason, ref.Kind)
	}
	return set.blocked(ref, reason+", so it would have to be replaced")
}

var minorOfTag = regexp.MustCompile(`:v?(\d+\.\d+)(?:[.-][^/:@]*)?(?:@.*)?$`)

// otherMinor returns the images of a workload's main container, if their tags name different minor versions.
func otherMinor(live, desired *Object) (running, wanted string) {
	image := func(o *Object) (string, []string) {
		containers := append(listAt(o.Object, "spec", "template", "spec", "containers"), nil)
		name := textAt(containers[0], "image")
		return name, minorOfTag.FindStringSubmatch(name)
	}
	running, have := image(live)
	wanted, want := image(desired)
	if have == nil || want == nil || have[1] == want[1] {
		return "", ""
	}
	return running, wanted
}

// coversCRD reports whether live serves every version and field that ours has.
func coversCRD(live, ours *Object) bool {
	for _, version := range listAt(ours.Object, "spec", "versions") {
		theirs := versionNamed(live.Object, textAt(version, "name"))
		if at(version, "served") == true &&
			(theirs["served"] != true || !coversSchema(at(theirs, "schema", "openAPIV3Schema"), at(version, "schema", "openAPIV3Schema"))) {
			return false
		}
	}
	return true
}

func coversSchema(theirs, ours any) bool {
	if theirs == nil {
		return ours == nil
	}
	open := at(theirs, "x-kubernetes-preserve-unknown-fields") == true
	for name, field := range mapAt(ours, "properties") {
		counterpart := at(theirs, "properties", name)
		builtIn := strings.Contains(" apiVersion kind metadata ", " "+name+" ")
		if (counterpart != nil || !open && !builtIn) && !coversSchema(counterpart, field) {
			return false
		}
	}
	return open || coversSchema(at(theirs, "items"), at(ours, "items")) &&
		coversSchema(at(theirs, "additionalProperties"), at(ours, "additionalProperties"))
}
