package wait

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"github.com/runner/runner/internal/kube"
)

// Goal is what to wait for. The zero value is readiness.
type Goal struct {
	Absent bool
	// Condition is "Type" or "Type=Status". It, or any one of Fields, is enough.
	Condition string
	// Fields and FailFields map a dotted path to a value.
	Fields, FailFields map[string]string
	// AtLeast maps a dotted path to a number. Each must be reached too; a field that is not set counts as 0.
	AtLeast map[string]int64
	// IgnoreGeneration is for a controller that does not keep status.observedGeneration up to date.
	IgnoreGeneration bool
	// Count, if above 0, is how many of the selected objects are enough.
	Count int
	// Selector picks objects by label, when the Ref has no name. At least one must exist.
	Selector string
}

func firstField(o *kube.Object, wanted map[string]string) (found bool, seen []string) {
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		current := kube.FieldAt(o, path)
		if current == nil {
			seen = append(seen, path+" is not set")
			continue
		}
		seen = append(seen, fmt.Sprintf("%s is %v", path, current))
		if fmt.Sprint(current) == wanted[path] {
			return true, seen[len(seen)-1:]
		}
	}
	return false, seen
}

// reached says whether o is there, and if not why. An error means that it never will be.
func (g Goal) reached(o *kube.Object) (done bool, reason string, err error) {
	switch {
	case o == nil:
		return g.Absent, "it does not exist", nil
	case g.Absent:
		return false, fmt.Sprintf("it still exists, with the finalizers %v", o.GetFinalizers()), nil
	}
	if failed, seen := firstField(o, g.FailFields); failed {
		return false, "", fmt.Errorf("%s failed: %s", kube.RefOf(o),
			strings.TrimSuffix(seen[0]+": "+kube.TextAt(o.Object, "status", "reason")+kube.TextAt(o.Object, "status", "message"), ": "))
	}
	if g.Condition == "" && len(g.Fields) == 0 && len(g.AtLeast) == 0 {
		return ready(o)
	}
	done, reason = g.meetsFields(o)
	return done, reason, nil
}

// HoldsFor reports whether o, which is nil if it does not exist, meets the goal.
func (g Goal) HoldsFor(o *kube.Object) bool {
	done, _, _ := g.reached(o)
	return done
}

// Trouble says why an object, which is nil if it does not exist, is not ready. It is "" for one that is.
func Trouble(ref kube.Ref, o *kube.Object) string {
	done, reason, err := Goal{}.reached(o)
	switch {
	case err != nil:
		return err.Error()
	case done:
		return ""
	}
	return ref.String() + ": " + reason
}

func (g Goal) meetsFields(o *kube.Object) (done bool, reason string) {
	if observed, ok := kube.At(o.Object, "status", "observedGeneration").(int64); ok && observed < o.GetGeneration() && !g.IgnoreGeneration {
		return false, "its controller has not seen the latest change"
	}
	for _, path := range slices.Sorted(maps.Keys(g.AtLeast)) {
		if number, _ := kube.FieldAt(o, path).(int64); number < g.AtLeast[path] {
			return false, fmt.Sprintf("%s is %d of %d", path, number, g.AtLeast[path])
		}
	}
	if g.Condition == "" && len(g.Fields) == 0 {
		return true, ""
	}
	done, reasons := firstField(o, g.Fields)
	if g.Condition != "" {
		met, why := hasCondition(o, g.Condition)
		done = done || met
		reasons = append(reasons, why)
	}
	return done, strings.Join(reasons, ", ")
}

func hasCondition(o *kube.Object, condition string) (bool, string) {
	name, want, _ := strings.Cut(condition, "=")
	for _, c := range kube.ListAt(o.Object, "status", "conditions") {
		if strings.EqualFold(kube.TextAt(c, "type"), name) {
			return strings.EqualFold(kube.TextAt(c, "status"), cmp.Or(want, "True")),
				strings.TrimSpace(fmt.Sprintf("%s is %s %s %s", name, kube.TextAt(c, "status"), kube.TextAt(c, "reason"), kube.TextAt(c, "message")))
		}
	}
	return false, "it has no condition " + name
}

func ready(o *kube.Object) (bool, string, error) {
	result, err := status.Compute(o)
	if err != nil {
		return false, "", err
	}
	if result.Status == status.FailedStatus && o.GetKind() == "Job" {
		return false, "", fmt.Errorf("%s failed: %s", kube.RefOf(o), result.Message)
	}
	// kstatus takes these for ready as soon as they exist or have started.
	if condition, ok := map[string]string{"APIService": "Available", "Job": "Complete"}[o.GetKind()]; ok {
		met, why := hasCondition(o, condition)
		return met, why, nil
	}
	return result.Status == status.CurrentStatus, result.Message, nil
}

// verdict is all that a wait keeps of an object, since a selector may pick very many.
type verdict struct {
	ref            kube.Ref
	done, deleting bool
	reason         string
	err            error
}

func (g Goal) judge(o *kube.Object) verdict {
	v := verdict{ref: kube.RefOf(o), deleting: o.GetDeletionTimestamp() != nil}
	v.done, v.reason, v.err = g.reached(o)
	return v
}

// progress sums up a set of objects, and returns the first that is not there yet.
// A count passes over objects that are being deleted, since a pod stays Ready while it ends.
func (g Goal) progress(objects map[string]verdict) (done bool, laggard kube.Ref, reason string, err error) {
	if len(objects) == 0 && g.Count == 0 {
		done, reason, err = g.reached(nil)
		return done, laggard, reason, err
	}
	there, first := 0, ""
	for key, v := range objects {
		switch {
		case g.Count > 0 && v.deleting:
		case v.err != nil:
			return false, v.ref, v.reason, v.err
		case v.done:
			there++
		case first == "" || key < first:
			first = key
		}
	}
	laggard, reason = objects[first].ref, objects[first].reason
	if g.Count == 0 {
		return first == "", laggard, reason, nil
	}
	if there >= g.Count {
		return true, kube.Ref{}, "", nil
	}
	return false, laggard, strings.TrimSuffix(fmt.Sprintf("%d of %d with %s are there; %s", there, g.Count, g.Selector, reason), "; "), nil
}
