package kubeadm

import (
	"encoding/json"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

// UpgradeFunction is PlanUpgrade as the role calls it: kubeadm_plan_upgrade(survey, nodes).
// survey has the fields of UpgradeSurvey, and nodes is the cluster's Node objects.
func UpgradeFunction() value.Func {
	return funcs.Define("survey nodes", func(a funcs.Args) (value.Value, error) {
		survey := UpgradeSurvey{Nodes: map[string]Node{}}
		if err := json.Unmarshal([]byte(a.Value("survey").JSON()), &survey); err != nil {
			return value.Null(), err
		}
		for _, object := range a.Value("nodes").Items() {
			node := NodeOf(object)
			survey.Nodes[node.Name] = node
		}
		u := PlanUpgrade(survey)
		return value.Object(map[string]value.Value{
			"refusals": value.Strings(u.Refusals), "steps": value.Strings(u.Steps), "leader": value.String(u.Leader),
			"changing": value.Strings(u.Changing), "unfinished": value.Strings(u.Unfinished),
			"proxy": value.Bool(u.Proxy), "resumed": value.Bool(u.Resumed), "other_workers": value.Strings(u.OtherWorkers),
		}), nil
	})
}
