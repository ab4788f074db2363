package hclplaybook

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
)

// includer reads the targets of one include_tasks or include_role block.
type includer struct {
	*Loader
	step *playbook.Step
	// around is the chain of files at the block. A target's chain goes on from it, so no file can include itself.
	around []string
}

func (f *file) include(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	f.noBlocks(block)
	i := &includer{Loader: f.Loader, around: slices.Clone(f.chain)}
	attribute, reader := "file", loading.Reader{Find: i.findFile, Read: i.readTasks}
	if block.Type == "include_role" {
		attribute, reader = "name", loading.Reader{Read: i.readNamedRole}
	}
	s := f.step(playbook.IncludeStep, block, parent, attribute)
	s.Task = &playbook.Task{
		Loop: f.expression(block.Body, "loop"), LoopControl: f.loopControl(block.Body),
		Call: playbook.Call{Module: &module.Module{Name: block.Type}, ModuleWhere: s.Where},
	}
	i.step = s
	f.state.Include(s, f.expression(block.Body, attribute), reader)
	if f.NewYAML != nil {
		f.yaml().Prepare(s.Play)
	}
	attr := block.Body.Attributes[attribute]
	if attr == nil {
		f.Errorf(block.DefRange(), fmt.Sprintf("%s needs the attribute %q", block.Type, attribute), "It may differ from host to host.")
		return s
	}
	if target := f.Node(attr.Expr).Value; target.IsString() {
		f.state.Require(s, target.AsString())
	}
	return s
}

func (i *includer) findFile(target string) (string, error) {
	return i.Env.Files.Find(i.step.Dirs("tasks"), target)
}

func (i *includer) readTasks(name string, into *playbook.Included) {
	if yamlplaybook.IsPlaybook(name) && i.NewYAML != nil {
		i.yaml().IncludeTasks(i.step, name, into)
		return
	}
	i.readHCL(into, func() {
		i.read(name, i.step.Where, &namespace{locals: i.step.Locals}, func(f *file, body *hclsyntax.Body) {
			f.attributes(body, "an included file")
			into.Steps = f.children(body, i.step, "an included file")
		})
	})
}

func (i *includer) readNamedRole(_ string, into *playbook.Included) {
	by, name := i.step, into.Target
	dir, known := i.FindRole(i.roleDirsOf(by.Play), name)
	switch {
	case dir != "":
		s := &playbook.Step{Kind: playbook.RoleStep, Name: name, Where: by.Where, Parent: by, Play: by.Play, Dir: by.Dir, Tags: by.Tags}
		s.Role = &playbook.Role{Name: name, Dir: dir, Step: s}
		into.Steps = []*playbook.Step{s}
		i.readHCL(into, func() { i.readRole(s) })
	case i.NewYAML != nil:
		i.yaml().IncludeRole(by, into)
	default:
		i.state.Add(source.Errorf(by.Where, fmt.Sprintf("Unknown role %q", name), "%s", source.SuggestOrList(name, known)))
	}
}

// readHCL has read fill a target that is written in HCL.
func (i *includer) readHCL(into *playbook.Included, read func()) {
	i.including, i.chain = into, slices.Clone(i.around)
	read()
	i.including, i.chain = nil, nil
	for _, root := range into.Steps {
		root.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.PhaseStep {
				i.state.Add(source.Errorf(s.Where, "A phase cannot be in what is included", "Use a role block."))
			}
		})
	}
}
