package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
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
		seen = append(seen, fmt.Sprintf("%s is %v", path, current))
		if fmt.Sprint(current) == wanted[path] {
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
		return false, "", fmt.Errorf("%s failed: %s", RefOf(o),
			strings.TrimSuffix(seen[0]+": "+textAt(o.Object, "status", "reason")+textAt(o.Object, "status", "message"), ": "))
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
		done, reason, err = g.reached(objects[key])
		if !done {
			return false, objects[key], reason, err
		}
	}
	return true, nil, "", nil
}
