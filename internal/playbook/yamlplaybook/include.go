package yamlplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// options returns the arguments of an import or an include, which may be only those that are named. The text after it is the first.
func (l *Loader) options(node *value.Node, a action, names ...string) value.Vars {
	all := l.arguments(node, a, false)
	given := all.named()
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			l.errorf(given[name].Where, fmt.Sprintf("Invalid options for %s: %s", a.name, name), "%s Variables go under vars.",
				source.SuggestOrList(name, names))
		}
	}
	if len(all.computed) > 0 {
		l.errorf(all.computed[0].Where, "The options of "+a.name+" must be written out", "")
	}
	if all.text != nil {
		given[names[0]] = trimmed(all.text)
	}
	given[names[0]] = cmp.Or(given[names[0]], given["role"])
	if given[names[0]].IsNull() {
		l.errorf(a.where, fmt.Sprintf("'%s' is a required field for %s", names[0], a.name), "")
		return nil
	}
	return given
}

// importStep is the block that lends an import's keywords to all that it imports.
func (l *Loader) importStep(node *value.Node, a action, at place) (*playbook.Step, place) {
	l.checkTask(node, a, "task", at)
	for i, key := range node.KeyNames() {
		if key == "loop" || strings.HasPrefix(key, "with_") {
			l.errorf(node.Items[i].Where, fmt.Sprintf("You cannot use loops on '%s' statements", a.short()),
				"Use '%s' instead.", strings.Replace(a.short(), "import", "include", 1))
		}
	}
	return l.step(playbook.BlockStep, node, at)
}

func (l *Loader) importTasks(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.importStep(node, a, at)
	given := l.options(node, a, "file")
	if given == nil {
		return nil
	}
	name := l.staticText(s, given["file"], "the file of import_tasks")
	if name == "" {
		return nil
	}
	file, err := l.Env.Files.Find(at.taskDirs(true), name)
	if !l.state.Refuse(a.where, err) && !l.state.IsCycle(at.imports, file, a.where) {
		l.read(file, a.where, func(tasks *value.Node) { s.Steps = l.tasks(tasks, inside.inFile(file)) })
	}
	return s
}

// taskDirs lists where a file of tasks is looked for. In a role, an import starts beside its own file, and an include in tasks/.
func (at place) taskDirs(isImport bool) (dirs []string) {
	var ofRole []string
	if at.role != nil && at.inHandler {
		ofRole = append(ofRole, source.Join(at.role.Dir, "handlers"))
	}
	if at.role != nil {
		ofRole = append(ofRole, source.Join(at.role.Dir, "tasks"), at.role.Dir)
	}
	if !isImport {
		dirs = appendNew(dirs, ofRole...)
	}
	for _, file := range slices.Backward(at.files) {
		dirs = appendNew(dirs, source.Dir(file))
	}
	dirs = appendNew(dirs, ofRole...)
	return appendNew(dirs, source.Join(at.baseDir, "tasks"), at.baseDir)
}

// passedOn is what the targets of an include inherit. From the include itself, that is only its variables, collections and no_log.
func (at place) passedOn(ofInclude place) place {
	at = at.with("no_log", ofInclude.keywords["no_log"])
	at.collections = ofInclude.collections
	return at
}

// inside is the place of one target of an include.
func (at place) inside(include *playbook.Step, target *playbook.Included) place {
	at.parent = include
	at.imports = nil
	at.gains = &gains{&target.Handlers, &target.Exports}
	return at
}

// applying gives what an include holds the keywords under its option apply.
func (l *Loader) applying(apply *value.Node, at place, read func(place) []*playbook.Step) []*playbook.Step {
	if apply.IsNull() || !l.isMapOf(apply, "block") {
		return read(at)
	}
	s, inside := l.step(playbook.BlockStep, apply, at)
	s.Steps = read(inside)
	return []*playbook.Step{s}
}

func (l *Loader) includeTasks(node *value.Node, a action, at place) *playbook.Step {
	s, inside := l.task(playbook.IncludeStep, node, a, at)
	given := l.options(node, a, "file", "apply")
	if given == nil {
		return nil
	}
	s.Unsupported = append(s.Unsupported, l.Env.MissingPlugins(given["file"], false)...)
	dirs := at.taskDirs(false)
	at = at.passedOn(inside)
	l.state.Include(s, eval.Written(given["file"]), loading.Reader{
		Find: func(target string) (string, error) { return l.Env.Files.Find(dirs, target) },
		Read: func(file string, into *playbook.Included) {
			l.readIncludedTasks(file, given["apply"], at.inside(s, into), into)
		},
	})
	l.state.Foresee(s, func() []string { return l.matchingFiles(dirs, given["file"]) })
	return s
}

// readIncludedTasks reads a file of tasks for the include at.parent.
func (l *Loader) readIncludedTasks(file string, apply *value.Node, at place, into *playbook.Included) {
	into.Recursive = slices.Contains(at.files, file)
	l.read(file, at.parent.ModuleWhere, func(tasks *value.Node) {
		into.Steps = l.applying(apply, at, func(at place) []*playbook.Step { return l.tasks(tasks, at.inFile(file)) })
	})
}

// matchingFiles lists what a name such as setup-{{ ansible_os_family }}.yml may stand for. For one that is all variables, it lists none.
func (l *Loader) matchingFiles(dirs []string, name *value.Node) (targets []string) {
	text := name.Value.Text()
	if name.Form == value.LiteralForm {
		return []string{text}
	}
	pattern := playbook.AsGlob(text)
	if strings.Trim(strings.TrimSuffix(pattern, path.Ext(pattern)), "*/") == "" || strings.HasPrefix(pattern, "*/") {
		return nil
	}
	for i := 0; i < len(dirs) && targets == nil; i++ {
		matches, _ := filepath.Glob(source.Join(dirs[i], pattern))
		for _, match := range matches {
			if target, err := filepath.Rel(dirs[i], match); err == nil && match != name.Where.File {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// computedAction is a task whose module a variable names. It is an include of one task.
func (l *Loader) computedAction(node *value.Node, a action, at place) *playbook.Step {
	block, at := l.step(playbook.BlockStep, only(node, "vars", "tags"), at)
	s, inside := l.task(playbook.IncludeStep, only(node, "name", "listen", "register"), action{name: a.name, where: a.where}, at)
	s.When = lenient(conditions(node.Child("when")))
	s.RunOnce = nil
	block.Steps = []*playbook.Step{s}
	at = at.passedOn(inside)
	read := func(_ string, into *playbook.Included) {
		named := a
		named.name = into.Target
		if strings.Contains(named.name, "{") || slices.Contains(languageActions(), named.short()) {
			l.errorf(a.where, "A variable can name only a module as the action", "")
			return
		}
		into.Steps = []*playbook.Step{l.call(without(node, "vars"), named, at.inside(s, into))}
	}
	l.state.Include(s, eval.Written(value.TextNode(a.name, a.where)), loading.Reader{Read: read})
	return block
}

// lenient holds where a condition cannot be evaluated, as one that needs a loop's item cannot yet.
func lenient(condition value.Expression) value.Expression {
	if condition == nil {
		return nil
	}
	return eval.Func{At: condition.Where(), Do: func(s *eval.Scope) (value.Value, error) {
		if v, err := condition.Eval(s); err == nil {
			return v, nil
		}
		return value.Bool(true), nil
	}}
}
