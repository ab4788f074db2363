package savedplan

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/value"
)

const testSalt salt = "salt"

func writing(path, before, after string) execute.Change {
	return execute.Change{
		Files: []module.FileChange{{Path: path, Content: []byte(after)}}, Diffs: []module.Diff{{Name: path, Before: before, After: after}},
	}
}

func uploading(sum string) execute.Change {
	return execute.Change{Files: []module.FileChange{{Path: "/a", SHA256: sum, Open: func() (io.ReadCloser, error) { return nil, io.EOF }}}}
}

func running(cmd string) execute.Change {
	return execute.Change{Args: module.Args{"cmd": value.String(cmd)}, Unpredictable: true}
}

func planning(first, second execute.Change) Step {
	return Step{Number: 2, Host: "h", Unpredictable: first.Unpredictable, Changes: []Change{testSalt.bind(spell(first), spell(second))}}
}

func TestAFreshCheckIsComparedWithThePlan(t *testing.T) {
	edit := planning(writing("/a", "old\n", "new\n"), writing("/a", "old\n", "new\n"))
	command := planning(running("a"), running("a"))
	for name, c := range map[string]struct {
		then    Step
		now     execute.Change
		unbound bool
		want    string
	}{
		"the same":                {then: edit, now: writing("/a", "old\n", "new\n")},
		"on another host":         {then: Step{Number: 2, Host: "other"}, want: notListed},
		"drift":                   {then: edit, now: writing("/a", "other\n", "new\n"), want: otherState},
		"another result":          {then: edit, now: writing("/a", "old\n", "other\n"), want: otherChange},
		"another command":         {then: command, now: running("b"), want: otherChange},
		"another cluster":         {then: command, now: execute.Change{Cluster: "other"}, want: otherState},
		"no longer predictable":   {then: edit, unbound: true, want: noLongerPredictable},
		"what was named as loose": {then: Step{Number: 2, Host: "h", Unbound: true}, now: running("b")},
	} {
		now := &checked{Step: Step{Number: 2, Host: "h", Unbound: c.unbound}, changes: []execute.Change{c.now}}
		f := &File{Version: formatVersion, Salt: testSalt}
		assert.Equal(t, c.want, f.differingStep(byKey([]Step{c.then}), now), name)
	}
}

func TestTheGuardAllowsOnlyWhatThePlanLists(t *testing.T) {
	role := &playbook.Step{}
	task := &playbook.Step{Parent: role}
	edit := planning(writing("/a", "1\n", "1\n2\n"), writing("/a", "1\n", "1\n2\n"))
	command := planning(running("a"), running("a"))
	commandWith := func(change func(*execute.Change)) execute.Change {
		c := running("a")
		change(&c)
		return c
	}
	for name, c := range map[string]struct {
		planned Step
		change  execute.Change
		allowed bool
	}{
		"the same write":               {edit, writing("/a", "1\n", "1\n2\n"), true},
		"the same edit, after another": {edit, writing("/a", "1\nother\n", "1\nother\n2\n"), true},
		"other content":                {edit, writing("/a", "1\n", "1\n3\n"), false},
		"another file":                 {edit, writing("/b", "1\n", "1\n2\n"), false},
		"a command in its place":       {edit, execute.Change{Unpredictable: true}, false},
		"an upload that keeps varying": {planning(uploading("aa"), uploading("bb")), uploading("cc"), false},
		"the same command":             {command, running("a"), true},
		"another command":              {command, running("b"), false},
		"another user":                 {command, commandWith(func(c *execute.Change) { c.BecomeUser = "root" }), false},
		"another delegate":             {command, commandWith(func(c *execute.Change) { c.Delegate = "db" }), false},
		"another environment":          {command, commandWith(func(c *execute.Change) { c.Environment = map[string]string{"A": ""} }), false},
		"another host's step":          {Step{Number: 2, Host: "other", Unbound: true}, running("b"), false},
		"an unbound step":              {Step{Number: 2, Host: "h", Unbound: true}, running("b"), true},
		"in an unbound role":           {Step{Number: 1, Host: "h", Unbound: true, WithSteps: true}, running("b"), true},
		"in a role whose orphans are":  {Step{Number: 1, Host: "h", Unbound: true}, running("b"), false},
	} {
		g := &guard{salt: testSalt, numbers: numbers{role: 1, task: 2}, steps: byKey([]Step{c.planned})}
		assert.Equal(t, c.allowed, g.Allow(task, "h", c.change) == nil, name)
	}
}
