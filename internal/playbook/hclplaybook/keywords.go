package hclplaybook

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/keyword"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *Loader) keywordsOf(block string) []string {
	if l.keywords == nil {
		l.keywords = map[string][]string{}
	}
	if l.keywords[block] == nil {
		l.keywords[block] = keyword.HCL(block)
	}
	return l.keywords[block]
}

// written returns an attribute whose keys or items must be written out, or nil.
func (f *file) written(body *hclsyntax.Body, name string, form value.Form, example string) *value.Node {
	attr := body.Attributes[name]
	if attr == nil {
		return nil
	}
	node := f.Node(attr.Expr)
	if node.Form != form {
		f.Errorf(attr.SrcRange, name+" must be written out", "Write %s = %s.", name, example)
		return nil
	}
	return node
}

func (f *file) loopControl(body *hclsyntax.Body) (control playbook.LoopControl) {
	node := f.written(body, "loop_control", value.MapForm, `{ loop_var = "name" }`)
	if node == nil {
		return control
	}
	names := map[string]*string{"loop_var": &control.Var, "index_var": &control.IndexVar}
	expressions := map[string]*value.Expression{
		"label": &control.Label, "pause": &control.Pause, "extended": &control.Extended, "extended_allitems": &control.AllItems,
		"break_when": &control.BreakWhen,
	}
	for i, key := range node.KeyNames() {
		switch given := node.Items[i]; {
		case expressions[key] != nil:
			*expressions[key] = eval.Written(given)
		case names[key] == nil:
			known := slices.AppendSeq(slices.Collect(maps.Keys(names)), maps.Keys(expressions))
			slices.Sort(known)
			f.Problems = append(f.Problems, source.Errorf(given.Where, fmt.Sprintf("Unknown key %q in loop_control", key), "%s",
				source.SuggestOrList(key, known)))
		case !hclsyntax.ValidIdentifier(given.Value.AsString()):
			f.Problems = append(f.Problems, source.Errorf(given.Where, key+" needs the name of a variable",
				`Write it in quotes: %s = "name".`, key))
		default:
			*names[key] = given.Value.AsString()
		}
	}
	return control
}

func (f *file) moduleDefaults(body *hclsyntax.Body, s *playbook.Step) {
	node := f.written(body, "module_defaults", value.MapForm, `{ file = { mode = "0644" } }`)
	if node == nil {
		return
	}
	if f.defaults == nil {
		f.defaults = map[*playbook.Step]*value.Node{}
	}
	f.defaults[s] = node
	for i, name := range node.KeyNames() {
		if f.module(name) == nil {
			f.Problems = append(f.Problems, source.Errorf(node.Items[i].Where, fmt.Sprintf("Unknown module %q", name),
				"runner doc lists the modules."))
		}
	}
}

// defaultsOf returns the nearest module_defaults of a task's module, or nil.
func (l *Loader) defaultsOf(task *playbook.Step) *value.Node {
	for s := task; s != nil && len(l.defaults) > 0; s = s.Parent {
		defaults := l.defaults[s]
		if defaults == nil {
			continue
		}
		for i, name := range defaults.KeyNames() {
			if l.module(name) == task.Module {
				return defaults.Items[i]
			}
		}
	}
	return nil
}

func (f *file) playVariables(body *hclsyntax.Body, play *playbook.Play) {
	prompts := f.written(body, "vars_prompt", value.ListForm, `[{ name = "release" }]`)
	f.Problems = append(f.Problems, yamlplaybook.AddPrompts(f.book, play, prompts)...)
	files := f.written(body, "vars_files", value.ListForm, `["vars.yml"]`)
	if files == nil {
		return
	}
	for _, entry := range files.Items {
		s := yamlplaybook.VarsFile(f.Env, play, entry)
		if entry.Value.IsString() {
			f.readVarsFile(s, entry.Value.AsString())
		}
		play.VarsFiles = append(play.VarsFiles, s)
	}
}

// readVarsFile reads a file of variables whose name is written out, so that the run need not.
func (f *file) readVarsFile(s *playbook.Step, name string) {
	variables, err := s.VarsFile.Read(name)
	if err == nil && variables == nil {
		_, err = f.Env.Files.Find(s.Play.Dirs("vars"), name)
	}
	f.Problems = append(f.Problems, source.At(s.Where, err)...)
	s.Vars, s.VarsFile = variables, nil
	for name := range variables {
		f.book.Defined[name] = true
	}
}

func (f *file) meta(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	f.noBlocks(block)
	s := f.step(playbook.MetaStep, block, parent)
	s.Task = &playbook.Task{Call: playbook.Call{Module: &module.Module{Name: "meta"}, ModuleWhere: s.Where}}
	s.Meta = playbook.Meta(s.Name)
	switch {
	case !slices.Contains(playbook.MetaActions(), s.Name):
		f.Errorf(block.DefRange(), fmt.Sprintf("Unknown meta action %q", s.Name), "%s",
			source.SuggestOrList(s.Name, playbook.MetaActions()))
	case s.Meta == playbook.EndRole && s.Role == nil:
		f.Errorf(block.DefRange(), "end_role is outside a role", "")
	case s.Name == "flush_handlers":
		s.Kind, s.Meta, s.Task = playbook.FlushStep, "", nil
	}
	return s
}
