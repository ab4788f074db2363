package savedplan

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/value"
)

// A plan of version 1 has two digests for each step: of all that it finds, and of all that it leaves. They cannot tell a time stamp
// from the text around it, so a fresh check must match them exactly. The run is then held to that check.

// differingFromVersion1 compares a step of a fresh check with the plan's.
func (s salt) differingFromVersion1(then Step, now *checked) string {
	var before, after string
	unpredictable := now.Unpredictable
	for _, change := range now.changes {
		found, left := spellVersion1(change)
		before = s.digest(before + found)
		after = s.digest(after + left)
	}
	switch {
	case then.Unpredictable && (then.After == "" || after == ""):
		return ""
	case unpredictable && !then.Unpredictable:
		return noLongerPredictable
	case before != then.Before:
		return otherState
	case after != then.After:
		return otherChange
	}
	return ""
}

func spellVersion1(change execute.Change) (before, after string) {
	before = fmt.Sprintf("%q %q", change.Delegate, change.Cluster)
	after = value.Object(change.Args).JSON()
	for _, file := range change.Files {
		after += fmt.Sprintf("%d %q %q %q %o %q %q", file.Op, file.Path, file.SHA256, file.Source, file.Mode, file.Owner, file.Group)
	}
	if change.DiffsHidden {
		return before, after
	}
	for _, diff := range change.Diffs {
		before += fmt.Sprintf("%q %q", diff.Name, diff.Before)
		after += fmt.Sprintf("%q %q", diff.Name, diff.After)
	}
	return before, after
}

// upgraded returns the steps that a plan of version 1 is held to, once a fresh check has matched it.
func (f *File) upgraded(now *check) []Step {
	steps := now.bind(f.Salt, now)
	for _, step := range f.Steps {
		if step.Unpredictable && step.After == "" {
			step.Unbound = true
			steps = slices.DeleteFunc(steps, func(fresh Step) bool { return fresh.key() == step.key() })
			steps = append(steps, step)
		}
	}
	return steps
}
