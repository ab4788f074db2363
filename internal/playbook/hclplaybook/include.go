package hclplaybook

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type plainInclude struct {
	step   *playbook.Step
	target string
}

// includer reads the targets of one include_tasks or include_role block, each once.
type includer struct {
	*Loader
	step   *playbook.Step
	isRole bool
	// chain is the files around the block.
	chain    []string
	fromYAML func(target string) (*playbook.Included, error)
	loaded   sync.Map
}

func (f *file) include(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	f.noBlocks(block)
	i := &includer{Loader: f.Loader, isRole: block.Type == "include_role", chain: slices.Clone(f.chain)}
	names := map[bool]string{true: "name", false: "file"}[i.isRole]
	s := f.step(playbook.IncludeStep, block, parent, names)
	s.Task = &playbook.Task{
		Module: &module.Module{Name: block.Type}, ModuleWhere: s.Where, Loop: f.expression(block.Body,
			"loop"), LoopControl: f.loopControl(block.Body),
	}
	i.step, s.Include = s, &playbook.Include{Target: f.expression(block.Body, names), Load: i.load, Loaded: i.last}
	if attr := block.Body.Attributes[names]; attr == nil {
		f.Errorf(block.DefRange(), fmt.Sprintf("%s needs the attribute %q", block.Type, names), "It may differ from host to host.")
	} else if target := f.Node(attr.Expr); target.Value.IsString() {
		f.plainIncludes = append(f.plainIncludes, plainInclude{s, target.Value.AsString()})
	}
	if f.YAML != nil {
		i.fromYAML = f.yaml().Includes(f.book, s, i.isRole)
	}
	return s
}

// readPlainIncludes finds the mistakes in the targets that are written out, whether or not a host comes to them.
func (l *Loader) readPlainIncludes() {
	for i := 0; i < len(l.plainIncludes) && !l.tooLarge(); i++ {
		s := l.plainIncludes[i].step
		included, err := s.Include.Load(l.plainIncludes[i].target)
		if l.problems = append(l.problems, source.At(s.Where, err)...); err == nil {
			s.Include.Candidates = []*playbook.Included{included}
		}
	}
}

func (i *includer) last(target string) *playbook.Included {
	found, _ := i.loaded.Load(target)
	included, _ := found.(*playbook.Included)
	return included
}

func (i *includer) load(target string) (included *playbook.Included, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if included = i.last(target); included != nil {
		return included, nil
	}
	if i.isRole {
		included, err = i.role(target)
	} else {
		included, err = i.file(target)
	}
	if err != nil {
		return nil, err
	}
	named := *included
	named.Target = target
	i.loaded.Store(target, &named)
	return &named, nil
}

func (i *includer) file(target string) (*playbook.Included, error) {
	name, err := i.Env.Files.Find(i.step.Dirs("tasks"), target)
	if err != nil {
		return nil, err
	} else if yamlplaybook.IsPlaybook(name) && i.fromYAML != nil {
		return i.fromYAML(name)
	}
	return i.reading(func(into *playbook.Included) {
		i.read(name, i.step.Where, &namespace{locals: i.step.Locals}, func(f *file, body *hclsyntax.Body) {
			f.attributes(body, "an included file")
			into.Steps = f.children(body, i.step, "an included file")
		})
	})
}

func (i *includer) role(name string) (*playbook.Included, error) {
	by := i.step
	dir, known := i.FindRole(i.roleDirsOf(by.Play), name)
	if dir == "" && i.fromYAML != nil {
		return i.fromYAML(name)
	} else if dir == "" {
		return nil, fmt.Errorf("unknown role %q. %s", name, source.SuggestOrList(name, known))
	}
	return i.reading(func(into *playbook.Included) {
		s := &playbook.Step{Kind: playbook.RoleStep, Name: name, Where: by.Where, Parent: by, Play: by.Play, Dir: by.Dir, Tags: by.Tags}
		s.Role = &playbook.Role{Name: name, Dir: dir, Step: s}
		i.readRole(s)
		into.Steps = []*playbook.Step{s}
	})
}

// reading keeps the mistakes of one target apart. Since the chain goes on from the block's, no file can include itself.
func (i *includer) reading(fill func(*playbook.Included)) (*playbook.Included, error) {
	l, included := i.Loader, &playbook.Included{}
	outer := l.problems
	l.problems, l.including, l.chain = nil, included, slices.Clone(i.chain)
	fill(included)
	for _, root := range included.Steps {
		root.Walk(func(s *playbook.Step) {
			if s.Kind == playbook.PhaseStep {
				l.problems = append(l.problems, source.Errorf(s.Where, "A phase cannot be in what is included", "Use a role block."))
			}
		})
	}
	included.Warnings = append(l.problems, included.Link(i.step)...)
	l.problems, l.including, l.chain = outer, nil, nil
	var errSize error
	if l.tooLarge() {
		errSize = fmt.Errorf("the playbook is too large. The limit is %d steps and %d values", maxSteps, value.MaxValues)
	}
	return included, cmp.Or(errSize, included.Warnings.Err())
}
