package apply

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/record"
)

func TestChoosingAFieldManager(t *testing.T) {
	const inRole = "labels: {" + record.PartOfLabel + ": x}"
	whole, smaller := widget(t, "", "size: 1, host: a, ports: [{port: 80}]"), widget(t, "", "size: 2, host: b")
	label, other := widget(t, "labels: {x: a}", ""), widget(t, "", "ratio: 1")
	port := func(number string) *kube.Object { return widget(t, "", "ports: [{port: "+number+"}]") }
	one := appliedOn(t, nil, "runner", whole)
	two := appliedOn(t, one, "runner-2", label)
	recorded := appliedOn(t, nil, "runner", widget(t, inRole, "size: 1, host: a, ports: [{port: 80}]"))
	for name, c := range map[string]struct {
		manifest, live, after *kube.Object
		expected              []*kube.Object
		want                  string
	}{
		"a new object":                  {manifest: whole, want: "runner"},
		"an edited manifest":            {manifest: other, live: one, want: "runner"},
		"a second task":                 {manifest: label, live: one, after: whole, want: "runner-2"},
		"the same fields again":         {manifest: widget(t, "", "size: 3, host: c"), after: smaller, want: "runner"},
		"another port":                  {manifest: port("1"), after: port("2"), want: "runner-2"},
		"the first task, next time":     {manifest: smaller, live: two, want: "runner"},
		"the second task alone":         {manifest: label, live: two, want: "runner-2"},
		"a third task alone":            {manifest: other, live: two, want: "runner-3"},
		"a task put before the first":   {manifest: label, live: one, expected: []*kube.Object{label, whole}, want: "runner-2"},
		"a file that was written anew":  {manifest: smaller, live: one, expected: []*kube.Object{whole, whole}, want: "runner"},
		"adding to a role's object":     {manifest: label, live: recorded, want: "runner-2"},
		"an object that left its role":  {manifest: whole, live: recorded, want: "runner"},
		"a role and a task apply alike": {manifest: whole, live: appliedOn(t, recorded, "runner-2", whole), want: "runner-2"},
	} {
		choice := managerChoice{manifest: fieldsOf(c.manifest), live: c.live, expected: c.expected}
		if c.after != nil {
			choice.past = []pastApply{{manifest: fieldsOf(c.after), manager: "runner"}}
		}
		require.Equal(t, c.want, choice.choose(), name)
	}
}

func TestSucceedingKubectl(t *testing.T) {
	applied := widget(t, "labels: {x: a}", "size: 1, data: {a: b, c: d}, ports: [{name: http, port: 80}]")
	text, _ := json.Marshal(applied.Object)
	annotated := applied.DeepCopy()
	annotated.SetAnnotations(map[string]string{kube.LastAppliedAnnotation: string(text)})
	for manager, live := range map[string]*kube.Object{
		"kubectl-client-side-apply": updatedBy(t, nil, "kubectl-client-side-apply", annotated),
		"kubectl":                   appliedOn(t, nil, "kubectl", applied),
	} {
		entries := live.GetManagedFields()
		for name, c := range map[string]struct {
			manifest      *kube.Object
			adopts, stale bool
		}{
			"the same":      {applied, true, false},
			"a key less":    {widget(t, "labels: {x: a}", "size: 1, data: {a: b}, ports: [{name: http, port: 80}]"), true, true},
			"no label":      {widget(t, "", "size: 1, data: {a: b, c: d}, ports: [{name: http, port: 80}]"), true, true},
			"only a label":  {widget(t, "labels: {x: b}", ""), false, false},
			"one more key":  {widget(t, "", "data: {e: f}"), false, false},
			"only the size": {widget(t, "", "size: 3"), false, false},
		} {
			managers, stale := succeedsKubectl(c.manifest, live)
			require.Equal(t, c.adopts, len(managers) > 0, "%s, %s: %v", manager, name, entries)
			require.Equal(t, c.stale, stale, "%s, %s", manager, name)
		}
		managers, _ := succeedsKubectl(applied, appliedOn(t, live, "runner", widget(t, "", "size: 3")))
		require.Empty(t, managers, "what runner has added to before is not adopted later")
	}
}

func TestIsUpToDate(t *testing.T) {
	const spec = "size: 1, ports: [{port: 80}], rules: [{key: a, effect: b}], limits: {cpu: 0.5}"
	live := appliedOn(t, nil, "runner", widget(t, "", spec))
	kube.MapAt(live.Object, "spec", "limits")["cpu"] = "500m"
	kube.MapAt(kube.ListAt(live.Object, "spec", "ports")[0])["protocol"] = "TCP"
	for name, c := range map[string]struct {
		spec string
		live *kube.Object
		want bool
	}{
		"defaults and another spelling": {spec, live, true},
		"another manager's fields":      {spec, updatedBy(t, live, "operator", widget(t, "", "host: a, ports: [{port: 81}]")), true},
		"drift":                         {spec, updatedBy(t, live, "kubectl-edit", widget(t, "", "size: 2")), false},
		"a new field":                   {spec + ", host: a", live, false},
		"a dropped field":               {"ports: [{port: 80}], rules: [{key: a, effect: b}], limits: {cpu: 0.5}", live, false},
		"dropped inside a whole list":   {"size: 1, ports: [{port: 80}], rules: [{key: a}], limits: {cpu: 0.5}", live, false},
		"another item":                  {"size: 1, ports: [{port: 81}], rules: [{key: a, effect: b}], limits: {cpu: 0.5}", live, false},
	} {
		require.Equal(t, c.want, isUpToDate(
			&objectChange{Change: kube.Change{Live: c.live}, desired: widget(t, "", c.spec), manager: "runner"}), name)
	}
}
