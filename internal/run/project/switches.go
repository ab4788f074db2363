package project

import "github.com/runner/runner/internal/value"

// givenValues lets the loader find the roles that are switched off. It is nil where their steps are needed all the same.
func (p *Project) givenValues(awaitInputs func()) func(name string) []*value.Node {
	o := &p.options
	if !o.OnlyWhatRuns || len(o.Tags)+len(o.SkipTags) > 0 || o.StartAtTask != "" {
		return nil
	}
	return func(name string) []*value.Node {
		awaitInputs()
		// A plug-in may give variables that are in no layer.
		if p.catalog.Plugins.InUse() {
			return []*value.Node{value.Const(value.Unknown())}
		}
		return p.given(name)
	}
}
