package wait

import (
	"slices"

	"github.com/runner/runner/internal/kube"
)

// Awaited is what Ansible's modules wait for: a condition or, with no Type, that a workload is ready and that any other object exists.
type Awaited struct{ Type, Status, Reason string }

// HoldsFor says why not, if it does not.
func (w Awaited) HoldsFor(o *kube.Object) (holds bool, why string) {
	if w.Type == "" && !slices.Contains([]string{"Deployment", "DaemonSet", "StatefulSet", "Pod"}, o.GetKind()) {
		return true, ""
	}
	if w.Type == "" {
		holds, why, _ = ready(o)
		return holds, why
	}
	holds, why = hasCondition(o, w.Type+"="+w.Status)
	return holds && slices.ContainsFunc(kube.ListAt(o.Object, "status", "conditions"), func(condition any) bool {
		return w.Reason == "" || kube.TextAt(condition, "type") == w.Type && kube.TextAt(condition, "reason") == w.Reason
	}), why
}
