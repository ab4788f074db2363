package savedplan

import (
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/value"
)

// A plan of version 1 has two digests for each step: of all that it finds, and of all that it leaves. They cannot tell a time stamp
// from the text around it, so a fresh check must match them exactly. The run is then held to that check.

// differingFromVersion1 compares a step of a fresh check with the plan's.
func (s salt) differingFromVersion1(then Step, now *checked) string {
	var before, after string
	for _, change := range now.changes {
		change.Args = argsOfVersion1(now.source, change.Args)
		found, left := spellVersion1(change)
		before = s.digest(before + found)
		after = s.digest(after + left)
	}
	switch {
	case then.Unpredictable && (then.After == "" || after == ""):
		return ""
	case now.Unpredictable && !then.Unpredictable:
		return noLongerPredictable
	case before != then.Before:
		return otherState
	case after != then.After:
		return otherChange
	}
	return ""
}

// version1Defaults holds each module's defaults as those digests have them, and under "yaml" the modules that had others there.
//
//go:embed version1_defaults.json
var version1Defaults string

// argsOfVersion1 puts the defaults of that time in place of today's.
func argsOfVersion1(s *playbook.Step, args module.Args) module.Args {
	if s.Task == nil {
		return args
	}
	all, _ := value.FromJSON(version1Defaults)
	defaults := all.Field("hcl").Field(s.Module.Name)
	if inYAML := all.Field("yaml").Field(s.Module.Name); inYAML.IsMap() && path.Ext(s.Where.File) != ".hcl" {
		defaults = inYAML
	}
	if !defaults.IsMap() {
		return args
	}
	then := module.Args{}
	maps.Copy(then, defaults.Fields())
	for name, v := range args {
		declared, _ := s.Module.Arg(name)
		if isGiven := s.Args[name] != nil || !value.Equal(v, declared.Default); isGiven {
			then[name] = v
		}
	}
	return then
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
