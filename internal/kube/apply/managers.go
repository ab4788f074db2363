package apply

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/record"
)

// An apply removes the fields that its field manager set before and does not set now. So tasks that set different
// fields of one object need a manager each: "runner", then "runner-2" and so on. A task has no name that lasts
// from run to run, so it finds its manager again by the fields that the manager owns.

// pastApply is a manifest that this run has applied to an object.
type pastApply struct {
	manifest manifestFields
	inSet    bool
	manager  string
}

func managerName(number int) string {
	if number == 1 {
		return client.FieldManager
	}
	return fmt.Sprintf("%s-%d", client.FieldManager, number)
}

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(entry.Manager, client.FieldManager+"-"))
	return entry.Manager == managerName(max(number, 1)) && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

// SetByManifest reports whether a label or an annotation of live came from a manifest of runner's, and not from somebody's edit.
// section is "labels" or "annotations".
func SetByManifest(live *kube.Object, section, name string) bool {
	return live != nil && kube.At(managed(live, isOurs), "f:metadata", "f:"+section, "f:"+name) != nil
}

func isManager(name string) func(metav1.ManagedFieldsEntry) bool {
	return func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == name && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
	}
}

func isAnyone(metav1.ManagedFieldsEntry) bool { return true }

// managerChoice is all that decides under which field manager a manifest is applied.
type managerChoice struct {
	manifest manifestFields
	live     *kube.Object
	inSet    bool
	// past holds the manifests that this run has applied to the object, and expected all that it is known to have for it.
	past     []pastApply
	expected []*kube.Object
}

func (m managerChoice) choose() string {
	taken := map[string]bool{}
	for _, past := range m.past {
		if past.inSet == m.inSet && past.manifest.key() == m.manifest.key() {
			return past.manager
		}
		taken[past.manager] = true
	}
	owned := ourFields(m.live)
	rivals := m.rivals()
	if len(owned) == 1 && len(taken)+len(rivals) == 0 && (m.inSet || m.live.GetLabels()[record.PartOfLabel] == "") {
		return slices.Collect(maps.Keys(owned))[0]
	}
	if best := m.bestFit(owned, taken, rivals); best != "" {
		return best
	}
	for number := 1; ; number++ {
		if _, exists := owned[managerName(number)]; !exists && !taken[managerName(number)] {
			return managerName(number)
		}
	}
}

// ourFields returns the fields of each of runner's managers. live may be nil.
func ourFields(live *kube.Object) map[string]fieldSet {
	owned := map[string]fieldSet{}
	if live == nil {
		return owned
	}
	for entry, fields := range managersOf(live) {
		if isOurs(entry) {
			owned[entry.Manager] = fields
		}
	}
	return owned
}

// bestFit returns the free manager whose fields the manifest covers best, and no rival better; or "".
func (m managerChoice) bestFit(owned map[string]fieldSet, taken map[string]bool, rivals []*kube.Object) string {
	best, bestFit := "", overlap{shared: -1}
	for _, name := range slices.Sorted(maps.Keys(owned)) {
		fit, fits := m.fit(owned[name], len(owned) > 1)
		fitsBetter := func(rival *kube.Object) bool { return overlapOf(owned[name], rival.Object).shared > fit.shared }
		if fits && !taken[name] && fit.compare(bestFit) > 0 && !slices.ContainsFunc(rivals, fitsBetter) {
			best, bestFit = name, fit
		}
	}
	return best
}

// rivals returns the manifests for the object that are still to come in this run.
func (m managerChoice) rivals() []*kube.Object {
	if len(m.expected) < 2 {
		return nil
	}
	byKey := map[string]*kube.Object{}
	for _, o := range m.expected {
		byKey[fieldsOf(o).key()] = o
	}
	if len(byKey) < 2 {
		return nil // a lone one is this manifest, as it was before the run
	}
	for _, past := range m.past {
		delete(byKey, past.manifest.key())
	}
	return slices.Collect(maps.Values(byKey))
}

// fit says how well the manifest covers a manager's fields, and whether the manager may be its own.
func (m managerChoice) fit(owned fieldSet, oneOfSeveral bool) (overlap, bool) {
	fit := overlapOf(owned, m.manifest.Object.Object)
	ownsLabel := kube.At(owned, "f:metadata", "f:labels", "f:"+record.PartOfLabel) != nil
	fit.sameSide = ownsLabel == m.inSet
	anothers := oneOfSeveral && fit.shared == 0 && fit.owned > 0 || ownsLabel && !m.inSet && !fit.isMost()
	return fit, !anothers
}

// managerFor chooses a change's field manager. With reserve, later manifests of this run have to reckon with the choice.
func (c *Applier) managerFor(change *objectChange, set *Set, reserve bool) string {
	if set.isRelease() {
		return helmManager
	}
	choice := managerChoice{manifest: fieldsOf(change.normalized), live: change.Live, inSet: set != nil}
	var expected []*kube.Object
	if c.Expected != nil {
		expected = c.Expected(change.Ref)
	}
	for i := 0; len(expected) > 1 && i < len(expected); i++ {
		if o, err := normalize(expected[i], change.Ref); err == nil {
			choice.expected = append(choice.expected, o)
		}
	}
	h := c.appliesTo(change.Ref)
	h.mu.Lock()
	defer h.mu.Unlock()
	choice.past = h.past
	manager := choice.choose()
	if reserve && !slices.ContainsFunc(h.past, func(past pastApply) bool { return past.manager == manager }) {
		h.past = append(h.past, pastApply{choice.manifest, choice.inSet, manager})
	}
	return manager
}
