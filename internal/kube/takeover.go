package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// errBlocked marks what stops a role before its first write.
var errBlocked = errors.New("stands in the way")

func (in *Install) blocked(ref Ref, reason string) error {
	if in.TakeOver {
		return nil
	}
	return fmt.Errorf("%s %w: %s. To take it over, set kube_take_over: [%s]", ref, errBlocked, reason, in.Role)
}

// claim marks the desired object as the role's, and decides what to do about a live one that is not.
func (in *Install) claim(change *Change) error {
	if in == nil {
		return nil
	}
	ref := change.Ref
	live := change.live
	owner := ""
	if live != nil {
		owner = live.GetLabels()[partOfLabel]
	}
	shared := ref.isCore("Namespace") || ref.isCRD() || change.desired.GetAnnotations()[sharedAnnotation] == "true"
	label := in.setID()
	if shared && owner != "" {
		label = owner
	}
	_ = unstructured.SetNestedField(change.desired.Object, label, "metadata", "labels", partOfLabel)
	switch {
	case live == nil:
		return nil
	case ref.isCore("Namespace"):
		// Other roles may have labelled it too, under the same field manager, so no label is ever dropped.
		ours := mapAt(managed(live, isOurs), "f:metadata", "f:labels")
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
	case ref.isCRD() && coversCRD(live, change.desired):
		change.foreign, change.desired = true, nil
		return nil
	}
	change.adopt = slices.ContainsFunc(live.GetManagedFields(), isInstaller)
	switch {
	case ref.isCRD():
		return in.blocked(ref, "another tool installed it, and it lacks fields that this version needs")
	case owner != "":
		return in.blocked(ref, "another role or ApplySet owns it")
	case live.GetAnnotations()["meta.helm.sh/release-name"] != "" || live.GetLabels()["app.kubernetes.io/managed-by"] == "Helm":
		return in.blocked(ref, "Helm owns it")
	}
	if running, wanted := otherMinor(live, change.desired); running != "" {
		return in.blocked(ref, fmt.Sprintf("it runs %s, another minor version than %s", running, wanted))
	}
	return nil
}

var immutableField = regexp.MustCompile(`is invalid: \[?([\w.\[\]]+):`)

func (in *Install) allowReplace(ref Ref, cause error) error {
	reason := "an immutable field differs"
	if match := immutableField.FindStringSubmatch(cause.Error()); match != nil {
		reason = "the immutable field " + match[1] + " differs"
	}
	switch {
	case in == nil:
		return cause
	case ref.spared():
		return fmt.Errorf("%s %w: %s, and a %s is never replaced", ref, errBlocked, reason, ref.Kind)
	}
	return in.blocked(ref, reason+", so it would have to be replaced")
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

func isInstaller(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && slices.Contains(
		[]string{"kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "helm", "before-first-apply"},
		entry.Manager)
}

// adopt gives us the fields that kubectl or Helm set, so that the apply that follows removes those that we do not.
func (c *Client) adopt(ctx context.Context, change *Change) error {
	_, err := retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) {
		live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		taken := func(entry metav1.ManagedFieldsEntry) bool { return isOurs(entry) || isInstaller(entry) }
		entries := []any{map[string]any{
			"manager": fieldManager, "operation": "Apply", "apiVersion": change.Ref.APIVersion,
			"fieldsType": "FieldsV1", "fieldsV1": managed(live, taken),
		}}
		for _, entry := range slices.DeleteFunc(live.GetManagedFields(), taken) {
			entries = append(entries, entry)
		}
		patch, err := json.Marshal(map[string]any{
			"metadata": map[string]any{"managedFields": entries, "resourceVersion": live.GetResourceVersion()},
		})
		if err != nil {
			return nil, err
		}
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	})
	return err
}
