package kube

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestChoosingAFieldManager(t *testing.T) {
	const inRole = "labels: {" + partOfLabel + ": x}"
	whole, smaller := widget(t, "", "size: 1, host: a, ports: [{port: 80}]"), widget(t, "", "size: 2, host: b")
	label, other := widget(t, "labels: {x: a}", ""), widget(t, "", "ratio: 1")
	one := appliedOn(t, nil, "runner", whole)
	two := appliedOn(t, one, "runner-2", label)
	recorded := appliedOn(t, nil, "runner", widget(t, inRole, "size: 1, host: a, ports: [{port: 80}]"))
	after := func(manifest *Object) []pastApply { return []pastApply{{manifest: manifest, manager: "runner"}} }
	for name, c := range map[string]struct {
		choice managerChoice
		want   string
	}{
		"a new object":                  {managerChoice{manifest: whole}, "runner"},
		"an edited manifest":            {managerChoice{manifest: other, live: one}, "runner"},
		"a second task":                 {managerChoice{manifest: label, live: one, past: after(whole)}, "runner-2"},
		"the same fields again":         {managerChoice{manifest: widget(t, "", "size: 3, host: c"), past: after(smaller)}, "runner"},
		"another port":                  {managerChoice{manifest: widget(t, "", "ports: [{port: 1}]"), past: after(widget(t, "", "ports: [{port: 2}]"))}, "runner-2"},
		"the first task, next time":     {managerChoice{manifest: smaller, live: two}, "runner"},
		"the second task alone":         {managerChoice{manifest: label, live: two}, "runner-2"},
		"a third task alone":            {managerChoice{manifest: other, live: two}, "runner-3"},
		"a task put before the first":   {managerChoice{manifest: label, live: one, expected: []*Object{label, whole}}, "runner-2"},
		"a file that was written anew":  {managerChoice{manifest: smaller, live: one, expected: []*Object{whole}}, "runner"},
		"adding to a role's object":     {managerChoice{manifest: label, live: recorded}, "runner-2"},
		"an object that left its role":  {managerChoice{manifest: whole, live: recorded}, "runner"},
		"a role and a task apply alike": {managerChoice{manifest: whole, live: appliedOn(t, recorded, "runner-2", whole)}, "runner-2"},
	} {
		require.Equal(t, c.want, c.choice.choose(), name)
	}
}

func TestSucceedingKubectl(t *testing.T) {
	applied := widget(t, "labels: {x: a}", "size: 1, data: {a: b, c: d}, ports: [{name: http, port: 80}]")
	text, _ := json.Marshal(applied.Object)
	annotated := applied.DeepCopy()
	annotated.SetAnnotations(map[string]string{lastAppliedAnnotation: string(text)})
	for manager, live := range map[string]*Object{
		"kubectl-client-side-apply": updatedBy(t, nil, "kubectl-client-side-apply", annotated),
		"kubectl":                   appliedOn(t, nil, "kubectl", applied),
	} {
		entries := live.GetManagedFields()
		for name, c := range map[string]struct {
			manifest      *Object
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
	mapAt(live.Object, "spec", "limits")["cpu"] = "500m"
	mapAt(listAt(live.Object, "spec", "ports")[0])["protocol"] = "TCP"
	for name, c := range map[string]struct {
		spec string
		live *Object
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
		require.Equal(t, c.want, isUpToDate(widget(t, "", c.spec), c.live, "runner"), name)
	}
}
