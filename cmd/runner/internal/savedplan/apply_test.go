package savedplan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/execute"
)

func TestAFreshCheckIsComparedWithThePlan(t *testing.T) {
	change, command, unknown := Step{Before: "b", After: "a"}, Step{Unpredictable: true, Before: "b", After: "a"}, Step{Unpredictable: true}
	for name, c := range map[string]struct {
		then, now []Step
		want      string
	}{
		"the same":                    {[]Step{change}, []Step{change}, ""},
		"done in the meantime":        {[]Step{change}, nil, ""},
		"not listed":                  {nil, []Step{change}, "is not in the plan"},
		"on another host":             {[]Step{change}, []Step{{Host: "other"}}, "is not in the plan"},
		"drift":                       {[]Step{change}, []Step{{Before: "other", After: "a"}}, "finds another state"},
		"another result":              {[]Step{change}, []Step{{Before: "b", After: "other"}}, "other result"},
		"another command":             {[]Step{command}, []Step{{Unpredictable: true, Before: "b", After: "other"}}, "other result"},
		"no longer predictable":       {[]Step{change}, []Step{unknown}, "can no longer be predicted"},
		"what was named as not known": {[]Step{unknown}, []Step{change}, ""},
	} {
		reasons, otherResults := (&File{Steps: c.then}).differingSteps(&File{Steps: c.now})
		got := strings.Join(reasons, "") + strings.Repeat("other result", len(otherResults))
		assert.Contains(t, got, c.want, name)
		assert.Equal(t, c.want == "", got == "", name)
	}
}

func TestTheGuardAllowsOnlyWhatThePlanLists(t *testing.T) {
	role := &playbook.Step{}
	task := &playbook.Step{Parent: role}
	f := &File{Salt: "salt"}
	listed := Step{Number: 2, Host: "h", Subjects: []string{f.digest("/a")}}
	for name, c := range map[string]struct {
		planned Step
		change  execute.Change
		allowed bool
	}{
		"a listed file":                   {listed, execute.Change{Subjects: []string{"/a"}}, true},
		"one more file":                   {listed, execute.Change{Subjects: []string{"/a", "/b"}}, false},
		"a command in its place":          {listed, execute.Change{Unpredictable: true}, false},
		"another host's step":             {Step{Number: 2, Host: "other", Unpredictable: true}, execute.Change{}, false},
		"a step named as unpredictable":   {Step{Number: 2, Host: "h", Unpredictable: true}, execute.Change{Subjects: []string{"/b"}}, true},
		"in a role that is unpredictable": {Step{Number: 1, Host: "h", Unpredictable: true, WithSteps: true}, execute.Change{}, true},
		"in a role whose orphans are":     {Step{Number: 1, Host: "h", Unpredictable: true}, execute.Change{}, false},
	} {
		f.Steps = []Step{c.planned}
		g := &guard{file: f, numbers: map[*playbook.Step]int{role: 1, task: 2}, steps: f.byStep()}
		assert.Equal(t, c.allowed, g.Allow(task, "h", c.change) == nil, name)
	}
}
