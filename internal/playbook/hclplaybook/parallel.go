package hclplaybook

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
)

// noteNeeds keeps a step's needs as stand-ins with only a name, until all steps of the block have been read.
func (f *file) noteNeeds(body *hclsyntax.Body, s *playbook.Step) {
	attr := body.Attributes["needs"]
	if attr == nil {
		return
	}
	if !s.Parent.Parallel {
		f.Errorf(attr.SrcRange, "needs is for the steps of a parallel block", "Elsewhere, steps run in the order in which they are written.")
		return
	}
	for _, label := range f.names(body, "needs") {
		s.Needs = append(s.Needs, &playbook.Step{Name: label, Where: hclexpr.Position(attr.SrcRange)})
	}
}

// linkParallel finds the steps that each needs, and sorts them so that running them one by one would do too.
func (f *file) linkParallel(block *playbook.Step) {
	for _, s := range block.Steps {
		f.resolveNeeds(s, block.Steps)
		s.Walk(f.checkFitsParallel)
	}
	var sorted []*playbook.Step
	var place func(*playbook.Step)
	place = func(s *playbook.Step) {
		if slices.Contains(sorted, s) {
			return
		}
		if s.WaitsFor(s) {
			f.refuseStep(s.Where, fmt.Sprintf("%q needs itself", s.Name), "Its needs go round in a circle.")
			s.Needs = nil
		}
		for _, needed := range s.Needs {
			place(needed)
		}
		sorted = append(sorted, s)
	}
	for _, s := range block.Steps {
		place(s)
	}
	block.Steps = sorted
}

func (f *file) resolveNeeds(s *playbook.Step, siblings []*playbook.Step) {
	var labels []string
	for _, other := range siblings {
		labels = append(labels, other.Name)
	}
	written := s.Needs
	s.Needs = nil
	for _, wanted := range written {
		if !slices.Contains(labels, wanted.Name) {
			f.refuseStep(wanted.Where, fmt.Sprintf("No step of this block has the label %q", wanted.Name), source.SuggestOrList(wanted.Name, labels))
		}
		for _, other := range siblings {
			if other.Name == wanted.Name {
				s.Needs = append(s.Needs, other)
			}
		}
	}
}

// checkFitsParallel refuses the steps that concern all that a host is doing, and includes, which may hold those.
func (f *file) checkFitsParallel(s *playbook.Step) {
	if s.Kind != playbook.TaskStep && s.Kind != playbook.BlockStep && s.Kind != playbook.RoleStep {
		f.refuseStep(s.Where, "This step cannot run in a parallel block", "Only tasks, blocks and roles can. Put it before or after the block.")
	}
}

func (f *file) refuseStep(where source.Position, summary, detail string) {
	f.state.Problems = append(f.state.Problems, source.Errorf(where, summary, "%s", detail))
}
