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
			f.Problems = append(f.Problems, source.Errorf(given.Where, fmt.Sprintf("Unknown key %q in loop_control", key), "%s",
				source.SuggestOrList(key, slices.Sorted(slices.Values(slices.AppendSeq([]string{"loop_var", "index_var"},
					maps.Keys(expressions)))))))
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
	} else if f.defaults == nil {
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
		for i := 0; l.defaults[s] != nil && i < len(l.defaults[s].Keys); i++ {
			if l.module(l.defaults[s].Keys[i].KeyName()) == task.Module {
				return l.defaults[s].Items[i]
			}
		}
	}
	return nil
}

func (f *file) playVariables(body *hclsyntax.Body, play *playbook.Play) {
	f.Problems = append(f.Problems, yamlplaybook.AddPrompts(f.book, play,
		f.written(body, "vars_prompt", value.ListForm, `[{ name = "release" }]`))...)
	files := f.written(body, "vars_files", value.ListForm, `["vars.yml"]`)
	for i := 0; files != nil && i < len(files.Items); i++ {
		entry := files.Items[i]
		names := []value.Expression{eval.Written(entry)}
		if entry.Form == value.ListForm {
			names = nil
			for _, name := range entry.Items {
				names = append(names, eval.Written(name))
			}
		}
		s := yamlplaybook.VarsFile(f.Env, play, entry.Where, names)
		if entry.Value.IsString() {
			variables, err := s.VarsFile.Read(entry.Value.AsString())
			if err == nil && variables == nil {
				_, err = f.Env.Files.Find(play.Dirs("vars"), entry.Value.AsString())
			}
			s.Vars, s.VarsFile, f.Problems = variables, nil, append(f.Problems, source.At(entry.Where, err)...)
		}
		for name := range s.Vars {
			f.book.Defined[name] = true
		}
		play.VarsFiles = append(play.VarsFiles, s)
	}
}

func (f *file) meta(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	f.noBlocks(block)
	s := f.step(playbook.MetaStep, block, parent)
	s.Task, s.Meta = &playbook.Task{Module: &module.Module{Name: "meta"}, ModuleWhere: s.Where}, playbook.Meta(s.Name)
	switch {
	case !slices.Contains(playbook.MetaActions(), s.Name):
		f.Errorf(block.DefRange(), fmt.Sprintf("Unknown meta action %q", s.Name), "%s", source.SuggestOrList(s.Name, playbook.MetaActions()))
	case s.Meta == playbook.EndRole && s.Role == nil:
		f.Errorf(block.DefRange(), "end_role is outside a role", "")
	case s.Name == "flush_handlers":
		s.Kind, s.Meta, s.Task = playbook.FlushStep, "", nil
	}
	return s
}
