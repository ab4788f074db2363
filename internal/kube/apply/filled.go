package apply

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
)

// leaveToOthers changes the desired object so that it does not fight over what a controller has filled in, or the task ignores.
func (change *objectChange) leaveToOthers() {
	change.ignored = directive.TakeIgnored(change.desired)
	if change.Live == nil {
		return
	}
	isOthers := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && entry.Manager != change.manager && !slices.Contains(change.transfer.managers, entry.Manager)
	}
	others := managed(change.Live, isOthers)
	if others == nil && change.ignored == nil {
		return
	}
	whole := shapeOf(change.desired)
	controllers := managed(change.Live, func(entry metav1.ManagedFieldsEntry) bool { return isOthers(entry) && isController(entry) })
	dropFilled(change.desired.Object, change.Live.Object, controllers, isBlank)
	dropFilled(change.desired.Object, change.Live.Object, others, isMeantToBeFilled)
	directive.KeepIgnored(change.desired, change.Live, change.ignored)
	if shapeOf(change.desired) != whole {
		change.wholeShape = whole
	}
}

// isController is false for the tools with which people edit. What those put into an empty field is drift.
func isController(entry metav1.ManagedFieldsEntry) bool {
	tools := []string{"kubectl", "runner", "helm", "k8s", "before-first-apply", "OpenAPI-Generator", "k9s"}
	tool, _, _ := strings.Cut(entry.Manager, "-")
	return !slices.Contains(tools, tool) && !slices.Contains(tools, entry.Manager)
}

func isBlank(fields map[string]any, name string) bool {
	items, isList := fields[name].([]any)
	return fields[name] == "" || isList && len(items) == 0
}

func isMeantToBeFilled(fields map[string]any, name string) bool {
	const lineEnd = "Cg==" // the usual stand-in for a bundle, in base64
	switch name {
	case "caBundle":
		return fields[name] == "" || fields[name] == lineEnd
	case "rules":
		return fields["aggregationRule"] != nil
	}
	return false
}

// dropFilled deletes the fields that the manifest leaves open, if one of the managers behind theirs has set them.
func dropFilled(desired, live any, theirs fieldSet, isOpen func(fields map[string]any, name string) bool) {
	if len(theirs) == 0 {
		return
	}
	fields := kube.MapAt(desired)
	for name, inner := range fields {
		if _, isTheirs := theirs["f:"+name]; isTheirs && isOpen(fields, name) {
			delete(fields, name)
		} else {
			dropFilled(inner, kube.At(live, name), kube.MapAt(theirs, "f:"+name), isOpen)
		}
	}
	for _, item := range kube.ListAt(desired) {
		for _, current := range kube.ListAt(live) {
			dropFilled(item, current, kube.MapAt(theirs, itemKey(theirs, item, current)), isOpen)
		}
	}
}
