package kube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An apply removes the fields that its field manager set before and does not set now. So tasks that set different
// fields of one object need a manager each: "runner", then "runner-2" and so on. A task has no name that lasts
// from run to run, so it finds its manager again by the fields that the manager owns.

const fieldManager = "runner"

// pastApply is a manifest that this run has applied to an object.
type pastApply struct {
	manifest *Object
	inSet    bool
	manager  string
}

func managerName(number int) string {
	if number == 1 {
		return fieldManager
	}
	return fmt.Sprintf("%s-%d", fieldManager, number)
}

func isOurs(entry metav1.ManagedFieldsEntry) bool {
	number, _ := strconv.Atoi(strings.TrimPrefix(entry.Manager, fieldManager+"-"))
	return entry.Manager == managerName(max(number, 1)) && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == ""
}

func isManager(name string) func(metav1.ManagedFieldsEntry) bool {
	return func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == name && isOurs(entry) }
}

// managerChoice is all that decides under which field manager a manifest is applied.
type managerChoice struct {
	manifest, live *Object
	inSet          bool
	// past holds the manifests that this run has applied to the object, and expected all that it is known to have for it.
	past     []pastApply
	expected []*Object
}

func (m managerChoice) choose() string {
	for _, past := range m.past {
		if past.inSet == m.inSet && sameFieldPaths(past.manifest, m.manifest) {
			return past.manager
		}
	}
	var existing, taken []string
	if m.live != nil {
		for _, entry := range m.live.GetManagedFields() {
			if isOurs(entry) {
				existing = append(existing, entry.Manager)
			}
		}
	}
	for _, past := range m.past {
		taken = append(taken, past.manager)
	}
	if len(existing) == 1 && len(taken) == 0 && len(m.expected) < 2 && (m.inSet || m.live.GetLabels()[partOfLabel] == "") {
		return existing[0]
	}
	best, bestFit := "", overlap{shared: -1}
	for _, name := range slices.Sorted(slices.Values(existing)) {
		if fit, fits := m.fit(name, len(existing) > 1); fits && !slices.Contains(taken, name) && fit.compare(bestFit) > 0 {
			best, bestFit = name, fit
		}
	}
	for number := 1; best == ""; number++ {
		if name := managerName(number); !slices.Contains(existing, name) && !slices.Contains(taken, name) {
			best = name
		}
	}
	return best
}

// fit says how well the manifest covers a manager's fields, and whether the manager may be its own.
func (m managerChoice) fit(name string, oneOfSeveral bool) (overlap, bool) {
	owned := managed(m.live, isManager(name))
	fit := overlapOf(owned, m.manifest.Object)
	ownsLabel := at(owned, "f:metadata", "f:labels", "f:"+partOfLabel) != nil
	fit.sameSide = ownsLabel == m.inSet
	if oneOfSeveral && fit.shared == 0 && fit.owned > 0 || ownsLabel && !m.inSet && !fit.isMost() {
		return fit, false
	}
	// A lone expected manifest is this one, as it was before the run.
	return fit, len(m.expected) < 2 || !slices.ContainsFunc(m.expected, func(other *Object) bool {
		applied := slices.ContainsFunc(m.past, func(past pastApply) bool { return sameFieldPaths(past.manifest, other) })
		return !applied && overlapOf(owned, other.Object).shared > fit.shared
	})
}

// overlap counts the fields that a manager owns, and those of them that a manifest sets.
type overlap struct {
	owned, shared int
	sameSide      bool
}

func (o overlap) isMost() bool { return o.shared > 0 && 2*o.shared >= o.owned }

func (o overlap) compare(other overlap) int {
	if order := cmp.Or(cmp.Compare(o.shared, other.shared), cmp.Compare(other.owned, o.owned)); order != 0 || !o.sameSide {
		return order
	}
	return 1
}

func overlapOf(owned fieldSet, data any) (total overlap) {
	for key := range owned {
		if key == "." || key == "f:"+partOfLabel || strings.HasPrefix(key, "f:"+shapeAnnotation) {
			continue
		}
		inner := at(data, strings.TrimPrefix(key, "f:"))
		for _, item := range listAt(data) {
			if itemKey(fieldSet{key: nil}, item, withProtocol(item)) != "" {
				inner = item
			}
		}
		part := overlapOf(mapAt(owned, key), inner)
		if len(mapAt(owned, key)) == 0 {
			if part.owned = 1; inner != nil {
				part.shared = 1
			}
		}
		total.owned, total.shared = total.owned+part.owned, total.shared+part.shared
	}
	return total
}

// withProtocol is a list item as the server would store it, as far as its key goes.
func withProtocol(item any) any {
	if fields := maps.Clone(mapAt(item)); fields != nil && fields["protocol"] == nil {
		fields["protocol"] = "TCP"
		return fields
	}
	return item
}

func sameFieldPaths(a, b *Object) bool { return a == b || maps.Equal(fieldPaths(a), fieldPaths(b)) }

// fieldPaths lists the fields that a manifest sets, but for those that name the object. A list's item goes by its name, or else its value.
func fieldPaths(o *Object) map[string]bool {
	paths := map[string]bool{}
	var add func(path string, data any)
	add = func(path string, data any) {
		switch d := data.(type) {
		case nil:
		case map[string]any:
			for key, inner := range d {
				add(path+"/"+strconv.Quote(key), inner)
			}
		case []any:
			for _, item := range d {
				key, _ := json.Marshal(item)
				if name := textAt(item, "name"); name != "" {
					key = []byte(name)
				}
				add(path+"/"+string(key), item)
			}
		default:
			paths[path] = true
		}
	}
	for key, inner := range o.Object {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			add(key, inner)
		}
	}
	for key, inner := range mapAt(o.Object, "metadata") {
		if key != "name" && key != "namespace" {
			add("metadata/"+key, inner)
		}
	}
	return paths
}

// managerFor chooses a change's field manager. With reserve, later manifests of this run have to reckon with the choice.
func (c *Client) managerFor(change *Change, set *ApplySet, reserve bool) string {
	choice := managerChoice{manifest: change.normalized, live: change.live, inSet: set != nil}
	if c.Expected != nil {
		if expected := c.Expected(change.Ref); len(expected) > 1 {
			for _, o := range expected {
				o, err := normalize(o, change.Ref)
				if err == nil && !slices.ContainsFunc(choice.expected, func(seen *Object) bool { return sameFieldPaths(seen, o) }) {
					choice.expected = append(choice.expected, o)
				}
			}
		}
	}
	h := c.history(change.Ref)
	h.mu.Lock()
	defer h.mu.Unlock()
	choice.past = h.applies
	manager := choice.choose()
	if reserve && !slices.ContainsFunc(h.applies, func(past pastApply) bool { return past.manager == manager }) {
		h.applies = append(h.applies, pastApply{choice.manifest, choice.inSet, manager})
	}
	return manager
}
