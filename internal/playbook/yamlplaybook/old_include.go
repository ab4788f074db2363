package yamlplaybook

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// oldInclude reads the action include, which Ansible had before 2.16. It is an import where it can be, and its arguments are variables.
func (l *Loader) oldInclude(node *value.Node, a action, at place) *playbook.Step {
	if !l.Release.For(at.baseDir).IsOldest() {
		l.errorf(a.where, "include was removed from Ansible in 2.16",
			"Write include_tasks or import_tasks, or follow an older Ansible with --ansible-version 2.15.")
		return nil
	}
	all := l.arguments(node, a, false)
	variables := all.named()
	file := all.text
	if file == nil {
		file = variables["file"]
		delete(variables, "file")
	}
	if file == nil {
		l.errorf(a.where, "No file is given for include", "")
		return nil
	}
	a.given = mapNode(a.where, map[string]*value.Node{"file": trimmed(file)})
	a.extra = nil
	node = without(node, "args")
	hasLoop := slices.ContainsFunc(node.KeyNames(), func(key string) bool { return key == "loop" || strings.HasPrefix(key, "with_") })
	isImport := file.Form == value.LiteralForm && !hasLoop && !at.isInInclude()

	// The arguments are weaker than vars and than set_fact, as a block's variables are.
	arguments := mapNode(node.Where, variables)
	var block *playbook.Step
	if len(variables) > 0 {
		block, at = l.step(playbook.BlockStep, mapNode(node.Where, map[string]*value.Node{"vars": arguments}), at)
	}
	var s *playbook.Step
	if isImport {
		s = l.importTasks(node, a, at)
	} else {
		s = l.includeTasks(node, a, at)
	}
	if s == nil || block == nil {
		return s
	}
	if !isImport && hasTemplate(arguments) {
		s.Unsupported = append(s.Unsupported, cannotRun(a.where, "The arguments of this include cannot have {{ }}",
			"Ansible would evaluate them at once. Write include_tasks, with vars or loop_control.loop_var."))
	}
	block.Steps = []*playbook.Step{s}
	return block
}

func hasTemplate(node *value.Node) (found bool) {
	node.Walk(func(inner *value.Node) { found = found || inner.Form == value.TemplateForm })
	return found
}

func (at place) isInInclude() bool {
	for s := at.parent; s != nil; s = s.Parent {
		if s.Kind == playbook.IncludeStep {
			return true
		}
	}
	return false
}
